//! The crate's only unsafe code: a hint to the compiler, for which stable Rust has no safe form.
#![allow(unsafe_code)]

/// Returns a number unchanged, but keeps its arithmetic out of vector registers.
///
/// The compiler would compute a probe's offsets in a vector register, and extracting them would
/// take longer than the probe. At eight columns that costs a static skyline about a tenth of its
/// speed. `black_box` also prevents it, but sends the number through memory.
#[inline(always)]
pub(crate) fn scalar(number: usize) -> usize {
    #[cfg(target_arch = "x86_64")]
    let mut number = number;
    // SAFETY: the template is a comment, so no instruction runs.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::asm!("/* {0} */", inout(reg) number, options(pure, nomem, nostack, preserves_flags));
    }
    number
}
