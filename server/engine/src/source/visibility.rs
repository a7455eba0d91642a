//! Which declarations a test can reach.

use super::Reader;
use super::heads::{classes_around, has_modifier, head, is_namespace};
use crate::Language;
use crate::form::{Kind, Node, Role};

impl<'f> Reader<'f> {
    /// Whether a declaration is public in its own class or file.
    pub(super) fn is_reachable(&self, node: Node<'f>, name: &str) -> bool {
        let class = classes_around(node).pop();
        match self.language {
            Language::Python => !name.starts_with('_') || matches!(name, "__init__"),
            Language::Go => name.starts_with(char::is_uppercase),
            Language::Java if node.is(Kind::Class) => !has_modifier(node, "private"),
            Language::Java => {
                has_modifier(node, "public")
                    || class.is_some_and(|class| has_modifier(class, "interface") && !has_modifier(node, "private"))
            }
            Language::Cpp => match class.and_then(|class| Some((class, class.child(Role::Body)?))) {
                Some((class, body)) => {
                    let before = body.children().take_while(|member| member.span().start <= node.span().start);
                    let ends =
                        std::iter::once(body.span().start()).chain(body.children().map(|member| member.span().end()));
                    let gaps = ends.zip(before).flat_map(|(end, member)| {
                        self.form.text.get(end..member.span().start()).unwrap_or_default().lines()
                    });
                    let labels = gaps.filter_map(|line| {
                        Some(line.trim_start_matches([' ', '\t', '{', ';']).split_once(':')?.0.trim())
                    });
                    let access = labels.filter(|label| matches!(*label, "public" | "private" | "protected")).last();
                    access.map_or(class.text().starts_with("struct"), |access| access == "public")
                }
                None => {
                    let is_hidden =
                        node.ancestors().any(|outer| is_namespace(outer) && outer.child(Role::Name).is_none());
                    !is_hidden
                        && !has_modifier(node, "static")
                        && self.header_start.is_none_or(|start| node.span().start() >= start)
                }
            },
            _ if class.is_some() => {
                let holder = node.parent().filter(|parent| parent.is(Kind::Declare)).unwrap_or(node);
                !name.starts_with(['_', '#'])
                    && !["private", "protected", "set"].iter().any(|word| has_modifier(holder, word))
            }
            // Text with no export at all is a fragment, of which everything is meant.
            _ if self.exports.is_empty() => {
                !name.starts_with('_')
                    && !node.parent_is(Kind::Pair)
                    && !node.parent_is(Kind::Map)
                    && !node.parent_is(Kind::Assign)
            }
            _ => {
                self.exports.iter().any(|export| export.local == name)
                    && (!node.parent_is(Kind::Assign)
                        || node.parent().is_some_and(|outer| head(outer).contains("exports")))
            }
        }
    }
}
