//! The crate's only unsafe code: a hint to the compiler, for which stable Rust has no safe form.
#![allow(unsafe_code)]

/// Returns a number unchanged, but keeps its arithmetic out of vector registers.
///
/// The compiler would work out a probe's offsets in a vector, and then take longer to get them out
/// again than the probe takes. At eight columns that costs a static skyline about a tenth of its
/// speed. `black_box` stops it too, but by way of memory.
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
