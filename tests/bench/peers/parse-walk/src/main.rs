//! `parse-walk MODE`, with one path a line on standard input.
//!
//! - `walk` visits every node, and prints the numbers of files and nodes.
//! - `dump` prints every node but comments: its line, depth, kind and text, with tabs between.
//! - `digest` prints one hash a file, of the dump without its line numbers.

use std::error::Error;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::hint::black_box;
use std::io::{self, BufWriter, Write};
use std::{env, fs};

use tree_sitter::{Language, Node, Parser, Tree};

fn main() -> Result<(), Box<dyn Error>> {
    let mode = env::args().nth(1).unwrap_or_default();
    if !["walk", "dump", "digest"].contains(&mode.as_str()) {
        return Err("usage: parse-walk walk|dump|digest < PATHS".into());
    }
    let mut out = BufWriter::new(io::stdout().lock());
    let mut parser = Parser::new();
    let (mut files, mut nodes) = (0_u64, 0_u64);
    for path in io::stdin().lines() {
        let path = path?;
        let source = fs::read(&path).map_err(|error| format!("{path}: {error}"))?;
        parser.set_language(&grammar(&path).ok_or_else(|| format!("{path}: unknown language"))?)?;
        let tree = parser.parse(&source, None).ok_or_else(|| format!("{path}: no tree"))?;
        files += 1;
        match mode.as_str() {
            "walk" => walk(&tree, |node, _| {
                black_box(node.kind_id());
                nodes += 1;
            }),
            "dump" => {
                for Entry { line, depth, kind, text } in entries(&tree, &source) {
                    writeln!(out, "{line}\t{depth}\t{}\t{}", kind.escape_debug(), text.escape_ascii())?;
                }
            }
            _ => {
                let mut hasher = DefaultHasher::new();
                for Entry { depth, kind, text, .. } in entries(&tree, &source) {
                    (depth, kind, text).hash(&mut hasher);
                }
                writeln!(out, "{:016x}", hasher.finish())?;
            }
        }
    }
    if mode == "walk" {
        writeln!(out, "{files} {nodes}")?;
    }
    Ok(out.flush()?)
}

/// The grammar that utf uses for the same file.
fn grammar(path: &str) -> Option<Language> {
    let grammar = match path.rsplit_once('.')?.1 {
        "py" => tree_sitter_python::LANGUAGE,
        "ts" | "mts" | "cts" => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
        "tsx" | "js" | "jsx" | "mjs" | "cjs" => tree_sitter_typescript::LANGUAGE_TSX,
        "java" => tree_sitter_java::LANGUAGE,
        "go" => tree_sitter_go::LANGUAGE,
        "cc" | "cpp" | "cxx" | "h" | "hh" | "hpp" | "inc" => tree_sitter_cpp::LANGUAGE,
        _ => return None,
    };
    Some(grammar.into())
}

/// Calls `visit` with each node and its depth, in source order.
fn walk<'t>(tree: &'t Tree, mut visit: impl FnMut(Node<'t>, usize)) {
    let (mut cursor, mut depth) = (tree.walk(), 0);
    loop {
        visit(cursor.node(), depth);
        if cursor.goto_first_child() {
            depth += 1;
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return;
            }
            depth -= 1;
        }
    }
}

struct Entry<'t> {
    line: usize,
    depth: usize,
    kind: &'t str,
    /// Empty unless the node is a leaf.
    text: &'t [u8],
}

/// The tree without its comments. Text that belongs to no leaf is kept too, so that no change can hide in it.
fn entries<'t>(tree: &'t Tree, source: &'t [u8]) -> Vec<Entry<'t>> {
    let mut entries = Vec::new();
    let mut read = 0;
    walk(tree, |node, depth| {
        let line = node.start_position().row + 1;
        let mut text: &[u8] = &[];
        if node.child_count() == 0 {
            let hidden = source.get(read..node.start_byte()).unwrap_or_default().trim_ascii();
            if !hidden.is_empty() {
                entries.push(Entry { line, depth: 0, kind: "(hidden)", text: hidden });
            }
            read = node.end_byte();
            text = &source[node.byte_range()];
        }
        if !matches!(node.kind(), "comment" | "line_comment" | "block_comment") {
            entries.push(Entry { line, depth, kind: node.kind(), text });
        }
    });
    entries
}
