//! The calls that a function makes on its fields, its parameters and imported modules.

use super::trial::is_logging;
use super::{Reader, own_nodes};
use crate::Language;
use crate::form::{Chain, Kind, Node, Role};

impl<'f> Reader<'f> {
    pub(super) fn collaborators(&self, function: Node<'f>, body: Node<'f>) -> Vec<String> {
        const BUILT_IN: &str = "append extend get items keys values pop push add put size length isEmpty empty map filter \
            reduce forEach includes contains join split strip trim lower upper toString equals stream begin end push_back \
            at find format slice startswith startsWith endswith endsWith isBlank Lock Unlock RLock RUnlock Error String";
        const STANDARD: &str = "fmt errors strings strconv math sort slices maps bytes unicode utf8 re typing itertools \
            functools collections decimal dataclasses json Math Objects String Arrays List Collections Optional std";
        let is_among = |list: &str, name: &str| list.split(' ').any(|known| known == name);
        let parameters = self.parameters(function);
        let receiver = function.child(Role::Receiver).and_then(Node::first_name).map(Node::text);
        let is_local = |name: &str| {
            own_nodes(body)
                .filter(|node| node.is(Kind::Declare))
                .flat_map(Node::targets)
                .any(|target| target.text() == name)
        };
        let mut found = Vec::new();
        for call in body.subtree().filter(|node| node.is(Kind::Call) && !is_logging(*node)) {
            let chain = Chain::of(call);
            let Some(root) =
                chain.root().filter(|_| chain.links.iter().filter(|link| link.call.is_some()).count() == 1)
            else {
                continue;
            };
            let is_imported =
                self.imports.iter().any(|import| import.local == root && !is_among(STANDARD, &import.module));
            let is_collaborator = match parameters.iter().find(|parameter| parameter.name == root) {
                _ if is_among(STANDARD, root) => false,
                _ if matches!(root, "self" | "this") || Some(root) == receiver => chain.links.len() > 2,
                Some(parameter) => parameter.sort == super::Sort::Other,
                None if is_imported => {
                    !chain.last_name().starts_with(char::is_uppercase) || self.language == Language::Go
                }
                None => chain.links.len() > 1 && !is_local(root) && root.starts_with(char::is_lowercase),
            };
            if is_collaborator && !is_among(BUILT_IN, chain.last_name()) && !found.contains(&chain.dotted()) {
                found.push(chain.dotted());
            }
        }
        found
    }
}
