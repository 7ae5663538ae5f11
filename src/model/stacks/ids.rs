//! The ids of the rows in a table of stacks.

use crate::model::tree::row_id;

row_id!(
    /// One of the distinct stacks of a part. It is above that of its parent.
    StackId
);
row_id!(
    /// One of its distinct frames.
    FrameId
);
row_id!(
    /// One of the distinct sets of labels of its samples.
    LabelsId
);

impl LabelsId {
    pub(crate) const NONE: Self = Self(0);
}
