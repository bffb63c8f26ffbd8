//! Ways to steer the optimiser, none of which changes what the code does.

/// Returns `pointer`, but hides from the optimiser where it came from.
#[inline(always)]
#[allow(unused_mut, clippy::pointers_in_nomem_asm_block)]
pub fn opaque<T>(mut pointer: *mut T) -> *mut T {
    #[cfg(all(any(target_arch = "x86_64", target_arch = "aarch64"), not(miri)))]
    // SAFETY: the assembly is empty.
    unsafe {
        std::arch::asm!("/* {0} */", inout(reg) pointer, options(nomem, nostack, preserves_flags));
    }
    pointer
}

/// Returns `condition`, and has the code for true laid out away from the hot path.
#[inline(always)]
pub fn unlikely(condition: bool) -> bool {
    if condition {
        std::hint::cold_path();
    }
    condition
}

/// Returns `condition`, and has the code for false laid out away from the hot path.
#[inline(always)]
pub fn likely(condition: bool) -> bool {
    !unlikely(!condition)
}
