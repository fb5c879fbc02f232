//! The allocator: mimalloc.

#![expect(unsafe_code, reason = "an allocator cannot be declared without it")]

use std::alloc::{GlobalAlloc, Layout};

use libmimalloc_sys::{mi_collect, mi_free, mi_malloc, mi_malloc_aligned, mi_realloc, mi_realloc_aligned};

/// Every block of mimalloc's has this alignment.
const NATURAL: usize = size_of::<usize>();

/// The `mimalloc` crate asks for an aligned block every time, which for most sizes is a slow path and a larger block.
struct Mimalloc;

#[global_allocator]
static ALLOCATOR: Mimalloc = Mimalloc;

// SAFETY: each call gives null or a block of the size and alignment asked for, and `mi_free` takes any such block.
unsafe impl GlobalAlloc for Mimalloc {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let (size, align) = (layout.size(), layout.align());
        unsafe { if align <= NATURAL { mi_malloc(size) } else { mi_malloc_aligned(size, align) } }.cast()
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        let (block, align) = (block.cast(), layout.align());
        unsafe { if align <= NATURAL { mi_realloc(block, size) } else { mi_realloc_aligned(block, size, align) } }
            .cast()
    }

    unsafe fn dealloc(&self, block: *mut u8, _: Layout) {
        unsafe { mi_free(block.cast()) }
    }
}

/// Gives freed memory back to the system, which mimalloc otherwise does only in the course of other work.
pub fn release_unused() {
    // SAFETY: it may be called on any thread at any time.
    unsafe { mi_collect(true) }
}
