//! A treemap as one SVG file, with no script and nothing to fetch.
//!
//! A [`Treemap`] is a tree of [`Tile`]s, each for a function or a group. [`squarify`] divides the
//! area of a tile among its children.

use std::cmp::Reverse;
use std::hash::BuildHasher;
use std::io::{self, Write};

use bstr::ByteSlice;
use quick_xml::escape::escape;
use unicode_width::UnicodeWidthStr;

use super::figures::{marked, share};
use super::squarify::{Rectangle, squarify};
use super::text::elided;
use super::title::{caveats, title};
use crate::analysis::{Group, GroupBy, Paths, View};
use crate::model::{ColdSort, FunctionId, Symbols};
use crate::names::{labels, path_tail, printable, short_name};

const CANVAS: Rectangle = Rectangle { x: 4.0, y: 48.0, width: 1272.0, height: 748.0 };
const LABEL_HEIGHT: f64 = 15.0;
const BASELINE: f64 = 11.5;
const BORDER: f64 = 2.0;
/// The width of a character in a monospace font at 11 pixels. With it, a label can be cut to fit
/// without measuring it.
const CHARACTER_WIDTH: f64 = 6.7;
const SMALLEST_SIDE: f64 = 2.0;

#[derive(Clone, Copy, PartialEq, Eq)]
enum LabelDirection {
    Across,
    Down,
}

impl LabelDirection {
    fn that_fits(label: &str, Rectangle { width, height, .. }: Rectangle) -> Option<Self> {
        let is_cramped = width < (label.width().min(12) + 1) as f64 * CHARACTER_WIDTH;
        let direction = if is_cramped && height > 1.5 * width { Self::Down } else { Self::Across };
        (width.min(height) >= LABEL_HEIGHT && width.max(height) >= 4.0 * CHARACTER_WIDTH)
            .then_some(direction)
    }
}

enum TileContent<'a> {
    Function(&'a Symbols, FunctionId),
    Group(&'a [u8]),
}

impl TileContent<'_> {
    /// The full name, and a function's file and object.
    fn details(&self) -> String {
        const LONGEST: usize = 600;
        let lines: Vec<&[u8]> = match *self {
            Self::Group(name) => vec![name],
            Self::Function(symbols, id) => {
                let places = [symbols.file_of(id), symbols.object_of(id)];
                let places = places.into_iter().filter(|&place| place != "???");
                [symbols.name_of(id)].into_iter().chain(places).map(|line| &**line).collect()
            }
        };
        let fitted = |line| elided(&printable(line), LONGEST).into_owned();
        lines.into_iter().map(fitted).collect::<Vec<_>>().join("\n")
    }
}

struct Tile<'a> {
    label: String,
    content: TileContent<'a>,
    own: u64,
    total: u64,
    children: Vec<usize>,
}

pub struct Treemap<'a> {
    view: &'a View<'a>,
    /// Each tile comes before its children.
    tiles: Vec<Tile<'a>>,
    roots: Vec<usize>,
    has_shares: bool,
}

impl<'a> Treemap<'a> {
    /// Callees within their callers.
    pub fn of_paths(view: &'a View<'a>, paths: &'a Paths) -> Self {
        let functions: Vec<_> = paths.iter().map(|(_, function, _)| function).collect();
        let (roots, children) = paths.roots_and_children();
        let labels = labels(&paths.symbols, &functions, view.has_full_names);
        let tiles = paths.iter().zip(labels).zip(children).map(
            |(((_, function, own), label), children)| Tile {
                label,
                content: TileContent::Function(&paths.symbols, function),
                own,
                total: 0,
                children,
            },
        );
        Self::new(view, tiles.collect(), roots, paths.has_shares)
    }

    /// Functions within their groups, by self cost.
    pub fn of_groups(view: &'a View<'a>, groups: &'a [Group], by: GroupBy) -> Self {
        let (mut tiles, mut roots) = (Vec::new(), Vec::new());
        for Group { name, members, .. } in groups {
            let children = (tiles.len() + 1..).take(members.len()).collect();
            let label =
                printable(if name.starts_with(b"/") { path_tail(name, 2) } else { name }).into();
            roots.push(tiles.len());
            tiles.push(Tile {
                label,
                content: TileContent::Group(name),
                own: 0,
                total: 0,
                children,
            });
            for (&node, label) in members.iter().zip(view.labels(members.iter().copied())) {
                let content = TileContent::Function(view.symbols, view.graph.function(node));
                let shares = by.shares(view, node).into_iter().filter(|(group, _)| group == name);
                let own = shares.map(|(_, costs)| costs[0]).sum();
                tiles.push(Tile { label, content, own, total: 0, children: Vec::new() });
            }
        }
        Self::new(view, tiles, roots, view.has_estimated_selves())
    }

    fn new(
        view: &'a View<'a>,
        mut tiles: Vec<Tile<'a>>,
        roots: Vec<usize>,
        has_shares: bool,
    ) -> Self {
        for index in (0..tiles.len()).rev() {
            let below = tiles[index].children.iter().map(|&child| tiles[child].total);
            tiles[index].total = below.fold(tiles[index].own, u64::saturating_add);
        }
        Self { view, tiles, roots, has_shares }
    }

    pub fn write(&self, given_title: Option<&str>, out: &mut dyn Write) -> io::Result<()> {
        let (width, height) = (CANVAS.width + 2.0 * CANVAS.x, CANVAS.y + CANVAS.height + CANVAS.x);
        let title = title(self.view, given_title, true).join(" · ");
        let mut notes = caveats(self.view.part.header(), false.into());
        let shares = "the profile holds pairs of caller and callee, so areas below a function with several callers are shares";
        notes.extend(
            (self.has_shares && self.view.has_only_pairs() && !self.view.has_estimated_selves())
                .then(|| shares.into()),
        );
        writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
        writeln!(
            out,
            r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" height="{height}" font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" font-size="11">"#
        )?;
        writeln!(
            out,
            "<style>g>rect{{stroke:#555;stroke-width:.5}} g:hover>rect{{stroke:#000;stroke-width:1.5}}</style>"
        )?;
        writeln!(out, r#"<rect width="{width}" height="{height}" fill="white"/>"#)?;
        writeln!(
            out,
            r#"<text x="6" y="21" font-size="15">{}</text>"#,
            escape(elided(&title, 138))
        )?;
        writeln!(out, r##"<text x="6" y="39" fill="#555">{}</text>"##, escape(notes.join("; ")))?;

        let mut stack = self.place(&self.roots, 0, CANVAS);
        while let Some((first, area)) = stack.pop() {
            let (last, label) = self.chain_from(first);
            let tile = &self.tiles[last];
            let direction = LabelDirection::that_fits(&label, area);
            self.write_tile(&self.tiles[first], tile, &label, direction, area, out)?;
            let margin = |side| if direction == Some(side) { LABEL_HEIGHT } else { BORDER };
            let (left, top) = (margin(LabelDirection::Down), margin(LabelDirection::Across));
            let (width, height) = (area.width - left - BORDER, area.height - top - BORDER);
            if width.min(height) >= 2.0 * SMALLEST_SIDE {
                let inside = Rectangle { x: area.x + left, y: area.y + top, width, height };
                stack.extend(self.place(
                    &tile.children,
                    tile.own + (self.tiles[first].total - tile.total),
                    inside,
                ));
            }
        }
        writeln!(out, "</svg>")
    }

    /// The tiles that are large enough to see, each with its area. `empty` is their parent's self
    /// cost, whose area stays empty.
    fn place(&self, tiles: &[usize], empty: u64, room: Rectangle) -> Vec<(usize, Rectangle)> {
        let mut pieces: Vec<_> = tiles
            .iter()
            .map(|&tile| (self.tiles[tile].total, Some(tile)))
            .chain([(empty, None)])
            .collect();
        pieces.retain(|&(size, _)| size > 0);
        pieces.cold_sort_by_key(|&(size, _)| Reverse(size));
        let sizes: Vec<f64> = pieces.iter().map(|&(size, _)| size as f64).collect();
        let placed = pieces.into_iter().zip(squarify(room, &sizes));
        let is_visible =
            |area: &Rectangle| area.width >= SMALLEST_SIDE && area.height >= SMALLEST_SIDE;
        placed
            .filter_map(|((_, tile), area)| Some((tile?, area)).filter(|_| is_visible(&area)))
            .rev()
            .collect()
    }

    /// A long chain of functions that only pass their cost on would leave no room for what they
    /// call, so it becomes one tile. Returns the last tile that is merged into it, and the label.
    fn chain_from(&self, first: usize) -> (usize, String) {
        const LONGEST_SHOWN: usize = 3;
        let whole = self.tiles[first].total;
        let dominant_child = |&tile: &usize| {
            self.tiles[tile]
                .children
                .iter()
                .copied()
                .find(|&child| self.tiles[child].total >= whole - whole / 500)
        };
        let chain: Vec<usize> = std::iter::successors(Some(first), dominant_child).collect();
        match chain[..] {
            [_, .., last, _] if chain.len() > LONGEST_SHOWN + 1 => {
                (last, format!("{} › … › {}", self.tiles[first].label, self.tiles[last].label))
            }
            _ => (first, self.tiles[first].label.clone()),
        }
    }

    fn write_tile(
        &self,
        first: &Tile,
        last: &Tile,
        label: &str,
        direction: Option<LabelDirection>,
        area: Rectangle,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let Rectangle { x, y, width, height } = area;
        let (unit, total) = (self.view.unit(), self.view.costs().total());
        let part = share(first.total, total);
        let cost = marked(format!("{} ({part})", unit.show(first.total)), self.has_shares);
        let tooltip =
            format!("{}\ntotal {cost}, self {}", last.content.details(), share(last.own, total));
        // A function has one colour wherever it appears.
        let hue = rustc_hash::FxBuildHasher.hash_one(&last.label) % 360;
        write!(out, "<g><title>{}</title>", escape(tooltip))?;
        write!(
            out,
            r#"<rect x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}" fill="hsl({hue},60%,86%)"/>"#
        )?;
        let fitted = |length: f64| {
            let columns = ((length - 2.0 * BORDER) / CHARACTER_WIDTH) as usize;
            escape(fitted_label(label, &part, columns)).into_owned()
        };
        match direction {
            Some(LabelDirection::Across) => {
                let (x, y) = (x + BORDER + 1.0, y + BASELINE);
                write!(out, r#"<text x="{x:.1}" y="{y:.1}">{}</text>"#, fitted(width))?;
            }
            Some(LabelDirection::Down) => {
                let (x, y) = (x + LABEL_HEIGHT - BASELINE, y + BORDER + 1.0);
                write!(
                    out,
                    r#"<text transform="translate({x:.1} {y:.1}) rotate(90)">{}</text>"#,
                    fitted(height)
                )?;
            }
            None => {}
        }
        writeln!(out, "</g>")
    }
}

/// As much of a label as fits. The details that tell it from similar names are dropped first, and
/// then its outer scopes.
fn fitted_label(label: &str, share: &str, columns: usize) -> String {
    let short = short_name(label.as_bytes());
    let short = short.to_str_lossy();
    let tails = short.match_indices("::").filter(|(at, _)| short.len() - at <= 4 * columns);
    let tails = tails.map(|(at, _)| format!("…{}", &short[at..]));
    let last = short.rsplit("::").next().unwrap_or_default();
    let forms = [label, &short].map(|form| [format!("{form} {share}"), form.into()]);
    let mut forms = forms.into_iter().flatten().chain(tails);
    forms.find(|form| form.width() <= columns).unwrap_or_else(|| elided(last, columns).into())
}
