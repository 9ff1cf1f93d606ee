//! `strew simulate`. Tolerances are four standard deviations or more.

use serde_json::Value;

use crate::Folder;
use crate::hadoop::Cluster;

/// Each policy's figure at this path, in the order of the table.
fn figures(facts: &Value, path: &str) -> Vec<f64> {
    let policies = facts["policies"].as_array().unwrap().iter();
    policies.map(|policy| policy.pointer(path).and_then(Value::as_f64).expect(path)).collect()
}

fn simulate(folder: &Folder, options: &str) -> Value {
    folder.run(&format!("simulate --blocks 20000 --seed 1 --json {options}")).exits(0).json()
}

#[track_caller]
fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "{found} is not near {expected}");
}

#[test]
fn only_the_policies_that_are_blind_to_hosts_share_them() {
    let facts = simulate(&Folder::with(&[]), "--racks 4 --hosts 5 --vms 4");
    let sharing = figures(&facts, "/sharing/host");
    // The third replica has 19 nodes to choose from, and three are on the second's host.
    assert_near(sharing[0], 3.0 / 19.0, 0.012);
    assert!(sharing[3] > 0.5);
    assert_eq!([sharing[1], sharing[2], sharing[4]], [0.0; 3]);
    assert_eq!(figures(&facts, "/at_risk"), sharing);
    assert_eq!(figures(&facts, "/sharing/rack"), [1.0, 1.0, 0.0, 1.0, 1.0]);
    let crossings = figures(&facts, "/cross_rack_copies");
    assert_eq!(crossings[..3], [1.0, 1.0, 2.0]);
    // Nine pieces on four racks leave the writer's rack two, or three one time in four.
    assert!(crossings[3..].iter().all(|pieces| (pieces - 6.75).abs() < 0.05), "{crossings:?}");
    // Of 190 pairs of hosts, 150 lie in two racks. Of 1,140 sets of three, 500 lie in three.
    assert_eq!(figures(&facts, "/chance_of_loss/two_hosts")[..3], [150.0 / 190.0, 0.0, 0.0]);
    assert_eq!(figures(&facts, "/chance_of_loss/three_hosts")[2], 500.0 / 1140.0);
    assert_eq!(figures(&facts, "/chance_of_loss/one_rack"), [0.0; 5]);
}

#[test]
fn the_blind_policy_knows_no_zones_either() {
    let facts = simulate(&Folder::with(&[]), "--zones 3 --racks 3 --hosts 4 --vms 1");
    // Two of the eight other racks are in the first replica's zone.
    assert_near(figures(&facts, "/at_risk")[0], 0.25, 0.013);
    assert_eq!(figures(&facts, "/chance_of_loss/one_zone")[..3], [1.0, 0.0, 0.0]);
    assert_eq!(figures(&facts, "/sharing/zone")[..3], [1.0, 1.0, 0.0]);
}

/// Six racks of eight nodes, of which every other is `capacity` TB with `free` TB left; the rest
/// are 1 TB and empty.
fn mixed(capacity: f64, free: f64) -> Folder {
    let folder = Folder::of(Cluster { racks: 6, hosts: 8, vms: 1 }, &[]);
    let resize = |node: &str| {
        let bytes = |terabytes: f64| format!(": {}", (terabytes * (1u64 << 40) as f64) as u64);
        node.replacen(&bytes(1.0), "\0", 1)
            .replace(&bytes(1.0), &bytes(free))
            .replace('\0', &bytes(capacity))
    };
    let report = folder.read("report");
    let nodes = report.split_inclusive("\nName").enumerate();
    folder.write(
        "report",
        nodes
            .map(|(at, node)| if at % 2 == 0 { resize(node) } else { node.into() })
            .collect::<String>(),
    );
    folder
}

#[test]
fn small_nodes_fill_early_unless_sizes_count() {
    let fill =
        |options| figures(&simulate(&mixed(4.0, 4.0), options), "/when_first_node_fills/cluster");
    let by_capacity = fill("--report report");
    // Equal shares fill the small nodes when the cluster holds 2 parts of 5.
    assert_near(by_capacity[0], 0.95 * 0.4, 0.05);
    assert!(by_capacity[1] > 0.8, "{by_capacity:?}");
    assert_near(fill("--report report --balance uniform")[1], 0.95 * 0.4, 0.05);
    assert!(fill("--report report --local-writers")[1] < 0.7);
}

#[test]
fn weights_follow_the_free_space_as_it_shrinks() {
    let at_first_fill = |folder: &Folder, balance: &str, figure: &str| {
        let facts = simulate(folder, &format!("--report report --balance {balance}"));
        figures(&facts, &format!("/when_first_node_fills/{figure}"))[1]
    };
    // The fuller half has 25 points to go. By free space, the other half gets 83 meanwhile.
    assert_near(at_first_fill(&mixed(1.0, 0.3), "capacity", "cluster"), 0.6, 0.04);
    assert_near(at_first_fill(&mixed(1.0, 0.3), "space", "cluster"), 0.89, 0.04);
    // On equal nodes only new weights can make up for the luck of the draw.
    let spread = |balance| at_first_fill(&mixed(1.0, 1.0), balance, "standard_deviation");
    assert!(spread("space") < spread("capacity") / 2.0);
}

#[test]
fn nodes_that_are_full_already_get_nothing() {
    let facts = simulate(&mixed(1.0, 0.01), "--report report --host-map map");
    assert!(facts["notes"][0].as_str().unwrap().contains("24 DataNodes"));
    assert!(figures(&facts, "/when_first_node_fills/cluster")[0] > 0.9);
}

#[test]
fn data_that_follows_the_weights_is_read_remotely_less_often_and_fills_strong_nodes_sooner() {
    let folder = Folder::of(Cluster { racks: 4, hosts: 6, vms: 1 }, &[]);
    let options = "--report report --host-map map";
    assert!(simulate(&folder, options)["policies"][1]["remote_tasks"].is_null());
    let line = |vm: usize| format!("vm{vm} host{vm} {}\n", [1, 8][vm % 2]);
    folder.write("map", String::from_iter((0..24).map(line)));
    let facts = simulate(&folder, options);
    let figure =
        |policy: usize, path| facts["policies"][policy].pointer(path).unwrap().as_f64().unwrap();
    assert!(figure(1, "/remote_tasks") < 0.8 * figure(0, "/remote_tasks"), "{facts}");
    assert!(figure(1, "/when_first_node_fills/cluster") < 0.6);
    assert!(facts["policies"][4]["remote_tasks"].is_null());
    folder.run(&format!("simulate --blocks 500 {options}")).says("Remote map tasks (a model)");
}

#[test]
fn a_seed_repeats_a_run() {
    let folder = Folder::with(&[]);
    let run =
        |options: &str| folder.run(&format!("simulate --blocks 2000 --json {options}")).json();
    let first = run("");
    assert_eq!(first, run(&format!("--seed {}", first["seed"])));
    assert_ne!(run("--seed 1")["policies"], run("--seed 2")["policies"]);
}

#[test]
fn the_table_and_the_page_label_the_blind_policy() {
    let folder = Folder::with(&[]);
    let output = folder.run("simulate --blocks 500 --report report --host-map map --html page");
    output.exits(0).says("RackAware, blind to hosts").says("84 groups of 6+3");
    assert_eq!(folder.read("page").matches(" title=\"host").count(), 9);
}

#[test]
fn explain_gives_a_reason_for_each_pick() {
    let folder = Folder::with(&[]);
    let facts = folder.run("simulate --explain --local-writers --seed 1 --json").exits(0).json();
    let picks = facts["policies"][1]["picks"].as_array().unwrap();
    assert_eq!(picks[0]["why"], "the writer's own node");
    assert!(picks[2]["why"].as_str().unwrap().contains("new host"));
    assert!(picks[1]["rack"] == picks[2]["rack"] && picks[1]["host"] != picks[2]["host"]);
    folder.run("simulate --explain --ec RS-3-2-1024k").says("Why it won").says("  5. vm");
}

#[test]
fn what_cannot_be_simulated_is_refused_or_named() {
    let folder = Folder::with(&[]);
    for (options, cause) in [
        ("--racks 1 --hosts 1 --vms 2", "has 2 DataNodes"),
        ("--racks 4000000000 --hosts 4000000000", "the limit is"),
        ("--racks 2 --report report", "cannot be used with"),
        ("--host-map map", "needs --report"),
        ("--levels zone,rack", "needs --report"),
        ("--balance spase", "mean \"space\""),
        ("--ec RS-20-4", "at most 16 pieces"),
        ("--blocks 0", "not in 1..="),
    ] {
        folder.run(&format!("simulate {options}")).refuses(cause);
    }
    folder
        .run("simulate --racks 1 --hosts 1 --blocks 1")
        .exits(0)
        .says("Erasure coding is left out");
}
