//! A tree in preorder, where its shape takes one small number for each node.

pub(super) struct Outline {
    /// By node: its place in the order.
    pub places: Vec<u32>,
    /// By place: how many levels it is higher than a child of the node before it would be.
    pub rises: Vec<u32>,
}

impl Outline {
    /// Each node comes after its parent.
    pub(super) fn new(count: usize, parent_of: impl Fn(usize) -> Option<usize>) -> Self {
        let mut sizes = vec![1_u32; count];
        for node in (0..count).rev() {
            if let Some(parent) = parent_of(node) {
                sizes[parent] += sizes[node];
            }
        }
        let (mut places, mut depths) = (vec![0; count], vec![0; count]);
        let (mut next_root, mut next_child) = (0, vec![0; count]);
        for node in 0..count {
            let parent = parent_of(node);
            let next = parent.map_or(&mut next_root, |parent| &mut next_child[parent]);
            let place = std::mem::replace(next, *next + sizes[node]);
            (places[node], next_child[node]) = (place, place + 1);
            depths[place as usize] = parent.map_or(0, |it| depths[places[it] as usize]) + 1;
        }
        let depths_before = std::iter::once(&0).chain(&depths);
        let rises = depths_before.zip(&depths).map(|(before, depth)| before + 1 - depth).collect();
        Self { places, rises }
    }

    /// Puts a value for each node in the order of the places.
    pub(super) fn arrange<T: Clone + Default>(&self, values: impl Iterator<Item = T>) -> Vec<T> {
        let mut arranged = vec![T::default(); self.places.len()];
        for (&place, value) in self.places.iter().zip(values) {
            arranged[place as usize] = value;
        }
        arranged
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_node_is_followed_by_all_below_it() {
        let parents = [None, None, Some(0), Some(1), Some(2), Some(0)];
        let outline = Outline::new(parents.len(), |node| parents[node]);
        assert_eq!(outline.arrange(0..), [0, 2, 4, 5, 1, 3]);
        assert_eq!(outline.rises, [0, 0, 0, 2, 2, 0]);
    }
}
