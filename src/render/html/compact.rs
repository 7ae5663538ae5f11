//! Drawing the layers of a graph together, without changing the order within any.
//!
//! `rust_sugiyama` keeps long edges straight at any cost in width. Here each point is pulled
//! towards its neighbours in turn, as far as the others in its layer let it.

const ROUNDS: usize = 60;

/// How much each point is also pulled to the middle, against a pull of 1 along a weak edge.
const PULL_TO_THE_MIDDLE: f64 = 0.3;

/// The middle of each point. `layers` list their points from left to right, and `pulls` give the
/// neighbours of each point with the strength of the pull.
pub(super) fn compacted(
    layers: &[Vec<usize>],
    widths: &[f64],
    pulls: &[Vec<(usize, f64)>],
) -> Vec<f64> {
    let mut middles = vec![0.0; widths.len()];
    let down_and_up = layers.iter().chain(layers.iter().rev());
    for layer in down_and_up.cycle().take(2 * ROUNDS * layers.len()) {
        let wish = |&point: &usize| {
            let weight =
                pulls[point].iter().map(|&(_, pull)| pull).sum::<f64>() + PULL_TO_THE_MIDDLE;
            let moment: f64 = pulls[point].iter().map(|&(other, pull)| pull * middles[other]).sum();
            Wish { middle: moment / weight, weight, width: widths[point] }
        };
        let wishes: Vec<Wish> = layer.iter().map(wish).collect();
        layer
            .iter()
            .zip(side_by_side(&wishes))
            .for_each(|(&point, middle)| middles[point] = middle);
    }
    middles
}

struct Wish {
    middle: f64,
    weight: f64,
    width: f64,
}

/// The places nearest to those wished for, in order and without overlap. Points that would overlap
/// are pooled, and a pool stands at the weighted mean of what its members want.
fn side_by_side(wishes: &[Wish]) -> Vec<f64> {
    let (mut offsets, mut edge) = (Vec::new(), 0.0);
    // Each with its shift from a tight row, its weight and the number of its members.
    let mut pools: Vec<(f64, f64, usize)> = Vec::new();
    for &Wish { middle, weight, width } in wishes {
        let offset = edge + width / 2.0;
        let mut pool = (middle - offset, weight, 1);
        while let Some((shift, weight, count)) = pools.pop_if(|before| before.0 > pool.0) {
            let sum = weight + pool.1;
            pool = ((shift * weight + pool.0 * pool.1) / sum, sum, count + pool.2);
        }
        pools.push(pool);
        offsets.push(offset);
        edge += width;
    }
    let shifts = pools.into_iter().flat_map(|(shift, _, count)| std::iter::repeat_n(shift, count));
    shifts.zip(offsets).map(|(shift, offset)| shift + offset).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn points_that_want_one_place_share_it_by_weight_and_others_stay() {
        let wishes = [(0.0, 3.0), (0.0, 1.0), (50.0, 1.0)];
        let wishes = wishes.map(|(middle, weight)| Wish { middle, weight, width: 8.0 });
        assert_eq!(side_by_side(&wishes), [-2.0, 6.0, 50.0]);
    }
}
