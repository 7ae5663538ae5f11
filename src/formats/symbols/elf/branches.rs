//! Decoding the calls and jumps of a function.

use iced_x86::{Decoder, DecoderOptions, Instruction, Mnemonic, OpKind, Register};

/// Where a call or a jump leads.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::formats) enum Destination {
    Address(u64),
    /// To the pointer at this place, as in the global offset table.
    Slot(u64),
    /// To a pointer that is known only at run time.
    Computed,
}

pub(in crate::formats) struct Branch {
    /// The address after the instruction.
    pub end: u64,
    pub is_call: bool,
    pub destination: Destination,
}

/// Leaves out the jumps that are known to belong to a `switch`.
pub(super) fn x86(bits: u32, code: &[u8], start: u64) -> Vec<Branch> {
    let mut branches = Vec::new();
    let mut latest_sum = Register::None;
    for instruction in Decoder::with_ip(bits, code, start, DecoderOptions::NONE) {
        let (mnemonic, operand) = (instruction.mnemonic(), instruction.op0_kind());
        // A table of cases holds distances, which are added to its address.
        let is_switch = operand == OpKind::Register && instruction.op0_register() == latest_sum;
        if mnemonic == Mnemonic::Call
            || mnemonic == Mnemonic::Jmp && !is_switch
            || matches!(operand, OpKind::NearBranch32 | OpKind::NearBranch64)
        {
            let (end, is_call) = (instruction.next_ip(), mnemonic == Mnemonic::Call);
            branches.push(Branch { end, is_call, destination: x86_destination(&instruction) });
        }
        latest_sum =
            if mnemonic == Mnemonic::Add { instruction.op0_register() } else { Register::None };
    }
    branches
}

fn x86_destination(branch: &Instruction) -> Destination {
    match (branch.op0_kind(), branch.memory_base(), branch.memory_index()) {
        (OpKind::NearBranch32 | OpKind::NearBranch64, ..) => {
            Destination::Address(branch.near_branch_target())
        }
        // 32-bit code counts from the table in `ebx`.
        (OpKind::Memory, Register::RIP | Register::None | Register::EBX, Register::None) => {
            Destination::Slot(branch.memory_displacement64())
        }
        _ => Destination::Computed,
    }
}

pub(super) fn aarch64(code: &[u8], start: u64) -> Vec<Branch> {
    let words = code.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word));
    words.zip(1..).filter_map(|(word, count)| aarch64_branch(word, start + 4 * count)).collect()
}

/// For the instruction that ends at `end`.
pub(super) fn aarch64_branch(word: u32, end: u64) -> Option<Branch> {
    let (is_call, destination) = match (word >> 26, word & 0xfeff_0000) {
        // `b` and `bl`. The low 26 bits count instructions.
        (kind @ (0x05 | 0x25), _) => {
            let distance = 4 * i64::from(word.cast_signed() << 6 >> 6);
            (kind == 0x25, Destination::Address(end.wrapping_sub(4).wrapping_add_signed(distance)))
        }
        // `br` and `blr`, with or without authentication.
        (_, kind @ (0xd61f_0000 | 0xd63f_0000)) => (kind == 0xd63f_0000, Destination::Computed),
        _ => return None,
    };
    Some(Branch { end, is_call, destination })
}
