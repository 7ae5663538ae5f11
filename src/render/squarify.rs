//! Dividing a rectangle into pieces that are close to square, after Bruls, Huizing and van Wijk.

#[derive(Clone, Copy, Debug)]
pub(super) struct Rectangle {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

impl Rectangle {
    fn transposed(self) -> Self {
        Self { x: self.y, y: self.x, width: self.height, height: self.width }
    }
}

/// A rectangle for each of `sizes`, which are positive. It works best if the largest come first.
pub(super) fn squarify(mut room: Rectangle, mut sizes: &[f64]) -> Vec<Rectangle> {
    let scale = room.width * room.height / sizes.iter().sum::<f64>();
    let mut pieces = Vec::with_capacity(sizes.len());
    while !sizes.is_empty() {
        // A column is laid along the shorter side.
        let is_tall = room.height > room.width;
        let turned = |area: Rectangle| if is_tall { area.transposed() } else { area };
        let wide = turned(room);
        let (column, rest) = sizes.split_at(column_length(sizes, wide.height.powi(2) / scale));
        let sum: f64 = column.iter().sum();
        let (width, mut y) = (sum * scale / wide.height, wide.y);
        for size in column {
            let height = wide.height * size / sum;
            pieces.push(turned(Rectangle { x: wide.x, y, width, height }));
            y += height;
        }
        room = turned(Rectangle { x: wide.x + width, width: wide.width - width, ..wide });
        sizes = rest;
    }
    pieces
}

/// How many pieces to put in a column: one more would make its worst aspect ratio worse.
/// `square` is the size of a square as high as the column.
fn column_length(sizes: &[f64], square: f64) -> usize {
    let (mut sum, mut smallest, mut largest, mut best) =
        (0.0, f64::INFINITY, 0.0_f64, f64::INFINITY);
    let gets_worse = |&size: &f64| {
        (sum, smallest, largest) = (sum + size, smallest.min(size), largest.max(size));
        let worst = (square * largest / (sum * sum)).max(sum * sum / (square * smallest));
        worst > std::mem::replace(&mut best, worst)
    };
    sizes.iter().position(gets_worse).unwrap_or(sizes.len()).max(1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn areas_follow_sizes_and_stay_inside() {
        let sizes = [6.0, 6.0, 4.0, 3.0, 2.0, 2.0, 1.0];
        let pieces = squarify(Rectangle { x: 0.0, y: 0.0, width: 6.0, height: 4.0 }, &sizes);
        assert_eq!(pieces.len(), sizes.len());
        for (piece, size) in pieces.iter().zip(sizes) {
            assert!((piece.width * piece.height - size).abs() < 1e-9);
            assert!(piece.x + piece.width < 6.0 + 1e-9 && piece.y + piece.height < 4.0 + 1e-9);
        }
    }
}
