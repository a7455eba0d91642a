//! mimalloc, for Rust and for tree-sitter, whose parser makes a great many small allocations.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Must come before any use of tree-sitter.
#[expect(unsafe_code, reason = "tree-sitter has no safe way to take an allocator")]
pub fn share_with_parser() {
    use libmimalloc_sys::{mi_calloc, mi_free, mi_malloc, mi_realloc};
    let allocator = tree_sitter::Allocator { malloc: mi_malloc, calloc: mi_calloc, realloc: mi_realloc, free: mi_free };
    // SAFETY: no other thread runs yet, tree-sitter has allocated nothing, and the four functions are one allocator's.
    unsafe { tree_sitter::set_allocator(Some(allocator)) };
}
