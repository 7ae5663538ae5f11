//! The stacks of all parts of a run as one tree, in columns that compress well.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::Numbering;
use super::outline::Outline;
use crate::model::{ColdSort, Frame, IndexSet, Profile, RowId, StackId, Tree};
use crate::names::Fold;

/// Node 0 is the root above all stacks, and the others follow in preorder. A node's frame is given
/// as a choice among those that ever follow its parent's, which mostly takes a bit or two.
pub(crate) struct Forest {
    /// With the numbers of the page.
    pub frames: IndexSet<Frame>,
    /// For the root and then by frame: the frames that follow it, the most frequent first.
    pub links: Vec<Vec<u32>>,
    /// By node less 1: how many levels it is higher than a child of the node before it would be.
    pub rises: Vec<u32>,
    /// By node less 1: an index into the links of its parent's frame.
    pub choices: Vec<u32>,
}

/// By part and stack: its node in a forest.
pub(crate) type NodeMap = Vec<Vec<u32>>;

impl Forest {
    pub(crate) fn new(profile: &Profile, fold: Fold, numbering: &Numbering) -> (Self, NodeMap) {
        let (mut frames, mut tree) = (IndexSet::default(), Tree::<StackId, u32, ()>::default());
        let mut copies_by_part: Vec<Vec<StackId>> = vec![Vec::new(); profile.parts.len()];
        for (part, copies) in profile.parts.iter().zip(&mut copies_by_part) {
            let Some(stacks) = part.stacks() else { continue };
            let number = |frame: &Frame| {
                let function = numbering.function(&profile.symbols, frame.function, fold);
                let position = numbering.position(&profile.symbols, frame.position);
                let frame = Frame { function, position, is_inlined: false, ..*frame };
                frames.insert_full(frame).0 as u32
            };
            let numbers: Vec<u32> = stacks.frames().map(number).collect();
            for stack in stacks.all() {
                let parent = stacks.parent(stack).map(|parent| copies[parent]);
                copies.push(tree.push(parent, numbers[stacks.frame_id(stack)]));
            }
        }

        let link =
            |node| (tree.parent(node).map_or(0, |parent| tree.key(parent) + 1), tree.key(node));
        let (links, choice_of) = ranked_links(frames.len() + 1, tree.ids().map(link));
        let parent_of = |node| tree.parent(StackId::from_index(node)).map(RowId::index);
        let outline = Outline::new(tree.len(), parent_of);
        let choices = outline.arrange(tree.ids().map(|node| choice_of[&link(node)]));
        let nodes = copies_by_part
            .into_iter()
            .map(|copies| copies.into_iter().map(|copy| outline.places[copy] + 1).collect())
            .collect();
        (Self { frames, links, rises: outline.rises, choices }, nodes)
    }
}

/// From a frame plus 1, or 0 for the root, to the frame of a child.
type Link = (u32, u32);

/// The targets of each source, the most frequent first, and the place of each link in those lists.
fn ranked_links(
    sources: usize,
    uses: impl Iterator<Item = Link>,
) -> (Vec<Vec<u32>>, FxHashMap<Link, u32>) {
    let mut counts: FxHashMap<Link, u32> = FxHashMap::default();
    uses.for_each(|link| *counts.entry(link).or_default() += 1);
    let mut ranked: Vec<_> = counts.into_iter().collect();
    ranked.cold_sort_by_key(|&(link, count)| (Reverse(count), link));
    let (mut links, mut places) = (vec![Vec::new(); sources], FxHashMap::default());
    for (link @ (source, target), _) in ranked {
        let targets = &mut links[source as usize];
        places.insert(link, targets.len() as u32);
        targets.push(target);
    }
    (links, places)
}
