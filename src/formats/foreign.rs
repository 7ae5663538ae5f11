//! The files of other tools that are not read, and what their users can do.

/// The advice for a file that starts with these bytes.
pub(super) fn binary(head: &[u8]) -> Option<&'static str> {
    head.starts_with(b"FLR\0").then_some("this is a Java Flight Recorder file, which is not read")
}

/// The advice for a text that starts so.
pub(super) fn text(head: &[u8]) -> Option<&'static str> {
    (head.starts_with(b"desc:") && bstr::ByteSlice::contains_str(head, "\ntime_unit: "))
        .then_some("this is Massif's output, which is not read")
}
