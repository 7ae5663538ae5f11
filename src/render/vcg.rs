//! A picture in VCG, within the subset that both xvcg and Graph::Easy read: one flat graph,
//! colour entries from 32 to 99, and no `infoname`.

use std::io::{self, Write};

use super::picture::{Picture, heat_color};

const FIRST_COLOR: i32 = 32;
const SHADES: i32 = 16;

/// The shades of a cost that fell follow the others.
fn color_entry(shade: i32) -> i32 {
    FIRST_COLOR + if shade < 0 { SHADES - shade } else { shade }
}

pub fn vcg(picture: &Picture, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "graph: {{\ntitle: {}", quoted(&picture.title.join("; ")))?;
    writeln!(out, "layoutalgorithm: minbackward\ndisplay_edge_labels: yes")?;
    let has_fallen = picture.nodes.iter().any(|node| node.heat < 0.0);
    for shade in if has_fallen { -SHADES } else { 0 }..=SHADES {
        let [red, green, blue] = heat_color(f64::from(shade) / f64::from(SHADES));
        writeln!(out, "colorentry {}: {red} {green} {blue}", color_entry(shade))?;
    }
    for (index, node) in picture.nodes.iter().enumerate() {
        let label = quoted(&node.label.join("\n"));
        let color = color_entry((node.heat * f64::from(SHADES)).round() as i32);
        let [name, file, object] = node.details.each_ref().map(|text| quoted(text));
        writeln!(
            out,
            "node: {{ title: \"n{index}\" label: {label} color: {color} info1: {name} info2: {file} info3: {object} }}"
        )?;
    }
    for edge in &picture.edges {
        // The share comes last, because Graph::Easy takes `%` and the next two bytes for an escape.
        let label: Vec<_> = edge.label.iter().rev().map(String::as_str).collect();
        let (label, thickness) = (quoted(&label.join(" ")), 1 + (5.0 * edge.weight).round() as u32);
        let style = if edge.is_dashed { " linestyle: dashed" } else { "" };
        let (caller, callee) = (edge.caller, edge.callee);
        writeln!(
            out,
            "edge: {{ sourcename: \"n{caller}\" targetname: \"n{callee}\" label: {label} thickness: {thickness}{style} }}"
        )?;
    }
    writeln!(out, "}}")
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n"))
}
