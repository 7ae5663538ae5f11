//! A picture in Graphviz's language.

use std::io::{self, Write};

use super::picture::{Node, Picture, heat_color};
use crate::model::IndexMap;

const PREAMBLE: &str = r##"  graph [fontname="Helvetica", fontsize=14, labelloc=t, nodesep=0.3, ranksep=0.35, pad=0.2];
  node [fontname="Helvetica", fontsize=12, shape=box, style="filled,rounded", color="#666666", margin="0.14,0.07"];
  edge [fontname="Helvetica", fontsize=10, color="#777777", fontcolor="#333333", arrowsize=0.7];"##;

pub fn dot(picture: &Picture, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "digraph profile {{\n{PREAMBLE}")?;
    writeln!(
        out,
        "  graph [label={}, tooltip=\" \"];",
        quoted(&(picture.title.join("\n") + "\n "))
    )?;
    if picture.edges.is_empty() {
        // Without this, Graphviz puts all unconnected nodes in one long row.
        writeln!(out, "  graph [pack=12, packmode=\"array_u4\"];")?;
    }
    let mut clusters: IndexMap<Option<&str>, Vec<usize>> = IndexMap::default();
    for (index, node) in picture.nodes.iter().enumerate() {
        clusters.entry(node.cluster.as_deref()).or_default().push(index);
    }
    for (number, (name, members)) in clusters.into_iter().enumerate() {
        if let Some(name) = name {
            writeln!(out, "  subgraph cluster_{number} {{")?;
            writeln!(
                out,
                "    graph [label={}, fontsize=11, style=rounded, color=\"#aaaaaa\", sortv={number}];",
                quoted(name)
            )?;
        }
        let indent = if name.is_some() { "    " } else { "  " };
        for index in members {
            writeln!(
                out,
                "{indent}n{index} [{}, sortv={index}];",
                attributes(&picture.nodes[index])
            )?;
        }
        if name.is_some() {
            writeln!(out, "  }}")?;
        }
    }
    for edge in &picture.edges {
        let label: Vec<_> = edge.label.iter().map(|line| format!(" {line}")).collect();
        let (label, width) = (quoted(&label.join("\n")), 0.8 + 5.0 * edge.weight.powf(0.7));
        let style = if edge.is_dashed { ", style=dashed" } else { "" };
        writeln!(
            out,
            "  n{} -> n{} [label={label}, penwidth={width:.2}{style}];",
            edge.caller, edge.callee
        )?;
    }
    writeln!(out, "}}")
}

fn attributes(node: &Node) -> String {
    let [red, green, blue] = heat_color(node.heat);
    // Graphviz takes backslashes out of a tooltip twice.
    let tooltip = quoted(&node.details.join("\n").replace('\\', r"\\"));
    let label = quoted(&node.label.join("\n"));
    format!("label={label}, tooltip={tooltip}, fillcolor=\"#{red:02x}{green:02x}{blue:02x}\"")
}

/// Graphviz reads entities even in plain strings, and refuses a string above 16 KB in one piece.
fn quoted(text: &str) -> String {
    const PIECE: usize = 2000;
    let mut quoted = String::from('"');
    for (count, character) in (1..).zip(text.chars()) {
        match character {
            '"' | '\\' => quoted.extend(['\\', character]),
            '\n' => quoted.push_str("\\n"),
            '&' => quoted.push_str("&amp;"),
            _ => quoted.push(character),
        }
        if count % PIECE == 0 {
            quoted.push_str("\" + \"");
        }
    }
    quoted + "\""
}
