//! Ways to steer the optimiser, none of which changes what the code does.

/// Whether [`opaque`] is certain to hide anything in this build.
pub const CAN_HIDE: bool = cfg!(all(
    any(target_arch = "x86_64", target_arch = "aarch64"),
    not(miri)
));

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

/// `integer as f64`, for a handler.
///
/// On x86-64 the conversion keeps half of its register, so it waits for whatever wrote that last.
/// The optimiser clears the register only if it has seen that write, and it sees no other handler.
#[inline(always)]
pub fn to_float(integer: i64) -> f64 {
    #[cfg(all(target_arch = "x86_64", not(miri)))]
    {
        let float;
        // SAFETY: the assembly only converts one register into another.
        unsafe {
            std::arch::asm!(
                "xorps {0}, {0}", "cvtsi2sd {0}, {1}", out(xmm_reg) float, in(reg) integer,
                options(pure, nomem, nostack, preserves_flags)
            );
        }
        float
    }
    #[cfg(not(all(target_arch = "x86_64", not(miri))))]
    {
        integer as f64
    }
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
