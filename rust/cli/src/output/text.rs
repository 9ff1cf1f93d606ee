//! A page for the terminal.

use comfy_table::{CellAlignment, presets};

use super::page::{Page, Table};

/// Spells out the characters that could move the cursor, start a line or reverse the text.
pub fn plain(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}') {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown
}

pub fn render(page: &Page) -> String {
    let opening = std::iter::once(&page.headline).chain(&page.summary);
    let mut parts = vec![opening.map(|line| plain(line)).collect::<Vec<_>>().join("\n")];
    parts.extend(page.tables.iter().filter(|table| !table.rows.is_empty()).map(table));
    if !page.notes.is_empty() {
        let notes = page.notes.iter().map(|note| format!("Note: {}", plain(note)));
        parts.push(notes.collect::<Vec<_>>().join("\n"));
    }
    parts.join("\n\n")
}

fn table(table: &Table) -> String {
    let mut drawn = comfy_table::Table::new();
    drawn.load_style(presets::NOTHING).set_header(table.header.iter().map(|cell| plain(cell)));
    for row in table.rows.iter().take(table.brief) {
        drawn.add_row(row.iter().enumerate().map(|(column, cell)| {
            format!("{}{}", if column == 0 { "  " } else { "" }, plain(cell))
        }));
    }
    for (at, column) in drawn.column_iter_mut().enumerate() {
        column.set_padding((0, 3));
        if at >= table.words {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    let rest = table.rest(table.brief).map(|rest| format!("\n  {rest}"));
    drawn.trim_fmt() + &rest.unwrap_or_default()
}
