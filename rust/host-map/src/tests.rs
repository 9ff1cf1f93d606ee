use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use super::{Entry, HostMap};

fn parse(text: &str) -> HostMap {
    HostMap::parse(text.as_bytes()).unwrap_or_else(|error| panic!("{text:?}: {error}"))
}

fn host<'a>(map: &'a HostMap, name: &str) -> Option<&'a str> {
    map.find(name, "", None)?.host
}

#[test]
fn every_way_of_saving_a_table_reads_alike() {
    for text in [
        "dn1 esx1\ndn2 esx2 1.5",
        "  DN1\t\tESX1\n\n\ndn2 \t esx2  1.5  \n",
        "dn1,esx1,,\r\n,,,\r\ndn2, esx2, 1.5,\r\n",
        "dn1;esx1\rdn2;esx2;1,5\r",
        "dn1 esx1\ndn2 esx2 1,5",
        "node host weight\ndn1 esx1\ndn2 esx2 1,5",
        "\u{feff}# racks, \"all\ndn1 esx1 # it's old\n\u{feff}dn2 esx2 1.5",
        "\"Node\",\"Host\",\"Weight\"\n\"dn1\",\"esx1\",\"\"\n\"dn2\",\"esx2\",\"1,5\"",
        "'dn1' 'esx1'\n'dn2' 'esx2' '1.5'",
        "sep=;\nDataNode to host map;;\nExported 2026-01-05\n\nnode;host;weight\ndn1;esx1;\ndn2;esx2;1,5",
        "Weight,Host,Notes,Node\n,esx1,\"old, slow\",dn1\n1.5,esx2,,dn2",
        ",VM name,Physical host,Weight\n,dn1,esx1,\n,dn2,esx2,1.5",
        "node\t\thost\tweight\ndn1\t\tesx1\ndn2\tesx2\t\t\t1.5",
        "node\thost\ndn1\t\tesx1\ndn2\tesx2\t1.5",
        "dn1 esx1\nhost node weight\nesx2 dn2 1.5",
        "| node | host | weight |\n|---|:--|--:|\n| dn1 | esx1 | |\n| dn2 | esx2 | 1.5 |",
        "dn1,esx1\ndn2 esx2 1.5",
        "weight|node|host|notes\n|dn1|esx1|old\n1.5|dn2|esx2|",
        "node,host,weight\ndn1 esx1 # old, slow\ndn2,esx2,1.5",
        "node host weight notes\ndn1  esx1\ndn2  esx2 1.5",
        "node  host\ndn1;esx1\ndn2\tesx2\t1.5",
        "node,host,weight #1\ndn1,esx1\ndn2 | esx2 | 1.5",
        "host       node  weight\nesx1  dn1  1\nesx2  dn2  1.5",
        "node,host,weight # by hand\ndn1,esx1 # old, slow\ndn2 esx2 1.5",
        "node,host,weight,notes\ndn1,esx1\ndn2,esx2,1.5,new, fast, 5\" disks",
        "VM,# CPUs,Notes,Host,Weight\ndn1,4, \"old, slow\", esx1,\ndn2,8,#2,esx2,1.5",
        "node    host weight\ndn1 esx1\ndn2 esx2 1.5",
        "node   host   weight\ndn1    esx1            # old\ndn2    esx2   1.5\nnode   host",
        "Name Num CPUs Notes VMHost Weight\n---- -------- ----- ------ ------\n\
         dn1         4       esx1\ndn2        16 a b   esx2      1.5",
        "NAME  MEM  NODE  WEIGHT\ndn1  4096  esx1\ndn2  much longer  esx2  1.5",
        "dn1. esx1.\ndn1 esx1 1\ndn2 <none> 1.5\ndn2 esx2 1.5",
    ] {
        let map = parse(text);
        let entry = |host, weight| Some(Entry { host: Some(host), weight });
        assert_eq!(map.find("dn1", "", None), entry("esx1", 1.0), "{text:?}");
        assert_eq!(map.find("dn2", "", None), entry("esx2", 1.5), "{text:?}");
        assert_eq!(map.len(), 2, "{text:?}");
    }
}

#[test]
fn a_row_added_in_another_form_is_read() {
    for text in [
        "Notes;host;node;weight\nold box | esx1 | dn1 | 2",
        "Notes\thost\tnode\tweight\nold box, esx1, dn1, 2",
        "Notes   node   host   weight\nold box;dn1;esx1;2",
        "IP;node;host;weight\n | dn1 | esx1 | 2",
        "node  host  Notes  weight\ndn1\tesx1\t\t2",
        "node\thost\tweight\tNotes\ndn1\t\tesx1\t\t2\t\tx",
        "weight\tnode\thost\tNotes\n2\tdn1\t\tesx1\t\tx",
        "node,host,weight\ndn1 esx1 2,0",
        "node   host  Notes  weight\n\"dn1\", esx1, x, 2",
        "node IP       host weight\ndn1 | <none> | esx1 | 2",
        "Notes;weight;node;IP;host\nold box  2       dn1   <none>    esx1",
        "node,host,weight\n\"dn1\" \"esx1\" \"2,0\"",
        "node  host  weight  IP\ndn1,esx1,2,<none>",
        "node     host     weight\ndn1 esx1 2",
        "node  host  weight  Notes\ndn1 esx1 2 old, slow",
        "node   host   IP         weight\ndn1    esx1              2        # new",
        "\"node\" \"IP\"     \"host\" \"weight\"\n\"dn1\",\"<none>\",\"esx1\",\"2\"",
        "node IP       host weight\ndn0  10.0.0.1 esx1\ndn1\t\tesx1\t2",
    ] {
        let map = parse(text);
        let entry = Entry { host: Some("esx1"), weight: 2.0 };
        assert_eq!(map.find("dn1", "", None), Some(entry), "{text:?}");
        assert_eq!(map.left_out().1, 0, "{text:?}");
    }
}

#[test]
fn a_row_that_could_be_read_in_two_ways_is_left_out_with_its_cause() {
    for (header, row) in [
        ("IP node host weight", " dn1 esx1 2"),
        ("node  IP  host  weight", "datanode1    esx1  2"),
        ("node  IP  host  Notes", "dn1    esx-01  old box"),
        ("host  node  IP  weight", "esx-02  dn1    2"),
        ("host\t\tnode\t\tNotes\t\tweight", "esx1\t\tdn1\t\t\t\t2"),
        ("node,Notes,host,weight", "dn1         esx1       2"),
        ("node,Notes,host,weight", "dn1  old box  <none>"),
        ("node\thost\tNotes", "dn1\t\tesx1\t\t"),
        ("node  host  Notes  weight", "d1  esx-02    1.5"),
        ("node  IP  host  weight", "d1    h2  2"),
        ("host  IP  node  weight", "h1    d1  1,5"),
        ("node  host  Notes", "d1             h1"),
        ("Notes  node  host", "  dn1  h1"),
        ("IP  host  node  Notes", "  esx-00  dn1  x"),
        ("Name     Host   Notes", "my box   esx1"),
    ] {
        let good = Vec::from_iter(header.split([' ', '\t', ',']).filter_map(|word| match word {
            "" => None,
            "node" | "Name" => Some("dn0"),
            "host" | "Host" => Some("esx0"),
            _ => Some("-"),
        }));
        let text = format!("{header}\n{row}\n{}", good.join("|"));
        let map = parse(&text);
        assert_eq!(Vec::from_iter(map.nodes()), [("dn0", None)], "{text:?}");
        let ([cause], 1) = map.left_out() else { panic!("{text:?}: {:?}", map.left_out()) };
        assert!(cause.to_string().starts_with("line 2: the row is not clear"), "{text:?}: {cause}");
    }
}

#[test]
fn utf16_with_a_byte_order_mark_reads() {
    let bytes: Vec<u8> =
        "\u{feff}dn1\tesx1\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(host(&HostMap::parse(&bytes).unwrap(), "dn1"), Some("esx1"));
}

#[test]
fn kubectl_calls_the_host_a_node() {
    let custom = "\
NAME   IP           NODE
dn-0   10.244.1.5   worker-1
dn-1   <none>       <none>";
    let wide = "\
NAME   READY   STATUS    RESTARTS     AGE   IP           NODE       NOMINATED NODE   READINESS GATES
dn-0   1/1     Running   1 (2d ago)   9d    10.244.1.5   worker-1   <none>           <none>
dn-1   0/1     Pending   0            9d    <none>       <none>     <none>           <none>";
    for map in [parse(custom), parse(wide)] {
        assert_eq!(host(&map, "dn-0.dn.hdfs.svc.cluster.local"), Some("worker-1"));
        assert_eq!(host(&map, "10.244.1.5"), Some("worker-1"));
        assert_eq!(map.find("dn-1", "", None), Some(Entry { host: None, weight: 1.0 }));
        assert_eq!(map.len(), 3);
    }
}

#[test]
fn openstack_lists_names_and_networks() {
    let table = "\
+--------+---------------------------------------+-----------+
| Name   | Networks                              | Host      |
+--------+---------------------------------------+-----------+
| dn1    | data=10.0.0.5, fd00::5; ext=192.0.2.7 | compute-1 |
| my box |                                       | None      |
+--------+---------------------------------------+-----------+";
    let csv = r#""Name","Networks","Host"
"dn1","{'data': ['10.0.0.5', 'fd00::5'], 'ext': ['192.0.2.7']}","compute-1"
"my box","{}","""#;
    for map in [parse(table), parse(csv)] {
        for node in ["dn1", "10.0.0.5", "fd00::5", "192.0.2.7"] {
            assert_eq!(host(&map, node), Some("compute-1"));
        }
        assert_eq!((map.len(), map.host_count()), (5, 1));
    }
}

#[test]
fn a_name_beats_an_address_and_a_port_beats_none() {
    let map = parse("10.0.0.1:9866 a\ndn1:9867 b\n10.0.0.1 c\ndn1 d\n10.0.0.1:9868 d 2");
    let find = |name, port| map.find(name, "10.0.0.1", port).unwrap();
    assert_eq!(find("DN1.example.com", Some(9866)).host, Some("d"));
    assert_eq!(find("DN1.example.com", Some(9867)).host, Some("b"));
    assert_eq!(find("DN1.example.com", Some(9868)), Entry { host: Some("d"), weight: 2.0 });
    assert_eq!(find("other", Some(9866)).host, Some("a"));
    assert_eq!(find("other", Some(1)).host, Some("c"));
    assert_eq!(find("10.0.0.1", Some(9866)).host, Some("a"));
    assert_eq!(find("", None).host, Some("c"));
}

#[test]
fn pods_that_exchange_addresses_keep_their_hosts() {
    let map = parse("NAME IP NODE\ndn-0 10.1.0.5 w1\ndn-1 10.1.0.6 w2\ndn-2 <none> w3");
    let find = |pod, address| map.find(&format!("{pod}.dn.hdfs.svc"), address, Some(9866));
    assert_eq!(find("dn-0", "10.1.0.6").unwrap().host, Some("w1"));
    assert_eq!(find("dn-1", "10.1.0.5").unwrap().host, Some("w2"));
    assert_eq!(find("dn-2", "10.1.0.5").unwrap().host, Some("w3"));
}

#[test]
fn a_file_that_lists_nobody_is_still_a_map_in_use() {
    for text in ["", "# nothing yet\n", "NAME   IP   NODE\n"] {
        let map = parse(text);
        assert!(map.is_in_use() && map.is_empty(), "{text:?}");
    }
    assert!(!HostMap::default().is_in_use());
}

#[test]
fn every_listed_node_can_be_found_again() {
    let map = parse("DN1.example.com a\n10.0.0.1:9866 b");
    let mut nodes = Vec::from_iter(map.nodes());
    nodes.sort();
    assert_eq!(nodes, [("10.0.0.1", Some(9866)), ("dn1.example.com", None)]);
    assert!(nodes.iter().all(|&(name, port)| map.find(name, name, port).is_some()));
}

#[test]
fn short_and_qualified_names_match_only_where_one_answer_fits() {
    let map = parse("dn1.east.example a\ndn2.east.example b\ndn2.west.example c\n10 d");
    assert_eq!(host(&map, "dn1"), Some("a"));
    assert_eq!(host(&map, "dn1.west.example"), None);
    assert_eq!(host(&map, "dn2"), None);
    assert_eq!(host(&map, "dn2.west.example."), Some("c"));
    assert_eq!(host(&map, "10.0.0.1"), None);
}

#[test]
fn a_host_has_one_spelling() {
    let map = parse("a1 ESX1\na2 esx1.example.com\na1 esx1.example.com.\nb1 10.0.0.1\nb2 10");
    assert_eq!(host(&map, "a1"), Some("esx1.example.com"));
    assert_eq!(host(&map, "a2"), Some("esx1.example.com"));
    assert_eq!(map.host_count(), 3);
}

#[test]
fn ipv6_matches_in_any_spelling() {
    let map = parse("FD00::1 a\n[fd00::2]:9866 b\n::ffff:10.0.0.3 c");
    let find = |address| map.find("", address, Some(9866)).unwrap().host;
    assert_eq!(find("fd00:0:0:0:0:0:0:1%eth0"), Some("a"));
    assert_eq!(find("[fd00:0:0:0:0:0:0:2]"), Some("b"));
    assert_eq!(find("10.0.0.3"), Some("c"));
}

#[test]
fn a_placeholder_is_no_host() {
    for word in ["<none>", "<unknown>", "None", "NULL", "-", "N/A", "#N/A", ""] {
        let map = parse(&format!("dn1,{word},2"));
        assert_eq!(map.find("dn1", "", None), Some(Entry { host: None, weight: 2.0 }), "{word}");
    }
}

#[test]
fn extra_tabs_around_a_placeholder_change_nothing() {
    let map = parse("node\thost\tweight\ndn1\t\t<none>\t\t");
    assert_eq!(map.find("dn1", "", None), Some(Entry { host: None, weight: 1.0 }));
}

#[test]
fn an_unclear_line_is_refused_with_its_number_and_cause() {
    for (text, line, cause) in [
        ("dn1 a\n\nDN1 b", 3, "another host on line 1"),
        ("dn1 a\r\rdn1 a 2", 3, "another weight on line 1"),
        ("dn1.example.com a\ndn1 b", 2, "another host on line 1"),
        ("a1 esx1.east\na2 esx1\na3 esx1.west", 2, "could be \"esx1.east\" or"),
        ("dn1 a\r\ndn2", 2, "has no host"),
        (",dn1,a", 1, "node is blank"),
        ("dn1,a,1,5", 1, "4 fields"),
        ("dn1,a 2", 1, "one field or two"),
        ("dn1 a,2", 1, "one field or two"),
        ("dn1 1.5", 1, "host or the weight"),
        ("dn1\t\t2", 1, "host or the weight"),
        ("dn1 a -1", 1, "not a number"),
        ("dn1 a NaN", 1, "not a number"),
        ("dn1 a 1e999", 1, "not a number"),
        ("dn1;a;1.200\ndn2;a;1,5", 2, "\"1.200\" could hold thousands"),
        ("node,host,weight\ndn1\tx,a,1", 2, "not readable text"),
        ("node,host,weight\ndn1,a,1\ndn2,b,heavy", 3, "not a number"),
        ("node,host,notes\ndn1,a,\"two\nlines\"\ndn2,b,\"open\ndn3,c,", 4, "quote"),
        ("[{\"Name\": \"dn1\"}]", 1, "JSON"),
        ("dn1 prod-esx…", 1, "cut short"),
        ("| Name | Host |\n| dn1 | compute |\n| | 01 |", 3, "wrapped"),
        ("Name VMHost\n---- ------\ndn1  prod-e\n     sx01", 4, "wrapped"),
        ("Weekly report,,\ndn1,a,1", 1, "start a title with #"),
        ("dn1;a;1,000", 1, "thousands"),
        ("10.0.0.0/24 a", 1, "not a name"),
        ("10.0.0.256 a", 1, "not a name"),
        ("dn[1-4] a", 1, "not a name"),
        ("dn1:99999 a", 1, "not a name"),
        ("\"dn1 a", 1, "quote"),
        ("NAME STATUS\ndn1 Running", 1, "looks like a header"),
        ("NODE HOSTNAME\ndn1 a", 1, "looks like a header"),
        ("node Notes IP host\nd0 - 10.0.0.1 hypervisor-01", 1, "4 fields"),
        ("NAME IP NODE\ndn1 worker", 2, "header has 3"),
        ("d\0n\0 \0a", 1, "UTF-8"),
    ] {
        let error = HostMap::parse(text.as_bytes()).expect_err(text);
        assert_eq!(error.line(), Some(line), "{text:?}: {error}");
        assert!(error.to_string().contains(cause), "{text:?}: {error}");
    }
}

#[test]
fn other_machines_in_an_inventory_never_refuse_it() {
    let mut file = b"VM,Notes,DNS Name,IP,Host\ndn1,,dn1.example.com,10.0.0.1,esx1\n".to_vec();
    for row in [
        &b"db [old],,,,esx2"[..],
        b"Gr\xfcn,\x07,,,esx2",
        b"web,one, too many,,,esx2",
        b"short,row",
        b"twin,,localhost,169.254.0.1,esx2\ntwin,,localhost,169.254.0.1,esx3",
        b"dn1 clone,,dn1.example.com,,esx3",
        b"server,vm,,10.0.0.9,esx2",
        b"far,,,,some-very-long...",
        b"Hadoop #2,\"two\nlines\",dn2.example.com,\"10.0.0.2, fd00::2\",esx2",
    ] {
        file.extend([row, b"\n"].concat());
    }
    let map = HostMap::parse(&file).unwrap();
    assert_eq!(host(&map, "dn1.example.com"), Some("esx1"));
    assert_eq!(host(&map, "dn2"), Some("esx2"));
    for unclear in ["twin", "169.254.0.1", "web", "far"] {
        assert_eq!(map.find(unclear, "", None), None, "{unclear}");
    }
    let lines = Vec::from_iter(map.left_out().0.iter().filter_map(|error| error.line()));
    assert_eq!(lines, [3, 4, 5, 6, 11, 8, 8, 8, 9]);
}

#[test]
fn two_machines_of_one_name_and_different_cpus_do_not_refuse_an_inventory() {
    let map = parse("VM,DNS Name,Weight,Host\ndn1,,8,esx1\na,localhost,2,esx1\nb,localhost,4,esx1");
    assert_eq!(map.find("dn1", "", None), Some(Entry { host: Some("esx1"), weight: 8.0 }));
    assert_eq!(map.left_out().1, 1);
}

#[test]
fn a_map_of_too_many_nodes_is_refused_at_the_limit() {
    let text = String::from_iter((0..HostMap::MAX_NODES + 9).map(|n| format!("n{n} a\n")));
    let error = HostMap::parse(text.as_bytes()).unwrap_err();
    assert_eq!(error.line(), Some(HostMap::MAX_NODES as u32 + 1));
    assert!(error.to_string().contains("over 500000 names"));
}

#[test]
fn a_file_over_the_limit_is_refused() {
    let error = HostMap::parse(&vec![b'\n'; HostMap::MAX_BYTES + 1]).unwrap_err();
    assert!(error.to_string().contains("over 64 MB"));
}

#[test]
fn random_text_gives_a_sound_map_or_a_one_line_error() {
    let pieces: Vec<_> = "dn1~dn1.a~é~İ~node~host~weight~networks~10.0.0.1~::1~[~]~:~9866~.~-~1~1,5~<none>~ ~ ~  ~\t~,~;~|~\"~'~#~\n~\n~\r~\u{1b}~\u{a0}~\u{feff}~\ndn1 a\n~\nnode,host\n"
        .split('~')
        .collect();
    let mut random = SmallRng::seed_from_u64(5);
    let (mut found, mut refused) = (0, 0);
    for _ in 0..50_000 {
        let length = random.random_range(0..12);
        let text: String = (0..length).map(|_| *pieces.choose(&mut random).unwrap()).collect();
        match HostMap::parse(text.as_bytes()) {
            Ok(map) => {
                let Some(entry) = map.find("dn1", "10.0.0.1", Some(9866)) else {
                    continue;
                };
                assert!(entry.weight.is_finite() && entry.weight >= 0.0, "{text:?}");
                assert_ne!(entry.host, Some(""), "{text:?}");
                found += 1;
            }
            Err(error) => {
                assert!(!error.to_string().contains(char::is_control), "{text:?}");
                refused += 1;
            }
        }
    }
    assert!(found > 100 && refused > 100, "{found} found, {refused} refused");
}
