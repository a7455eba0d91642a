//! What a JavaScript or TypeScript file offers, as a module of either kind.

use super::Export;
use crate::form::{Form, Kind, Node};

pub(super) fn uses_es_modules(form: &Form<'_>) -> bool {
    form.language.is_script() && form.root().children().any(|node| matches!(node.kind(), Kind::Export | Kind::Import))
}

pub(super) fn of(form: &Form<'_>) -> Vec<Export> {
    let mut exports = Vec::new();
    let mut add = |local: Node<'_>, name: Option<&str>| {
        exports.push(Export {
            local: local.text().to_owned(),
            name: name.filter(|name| *name != "default").map(str::to_owned),
        });
    };
    let own_name = |value| declared(value).filter(|name| name.is(Kind::Name));
    for statement in form.root().children().filter(|_| form.language.is_script()) {
        if statement.is(Kind::Export) && statement.child_of_kind(Kind::Text).is_none() {
            let is_default = super::tokens(statement.text()).nth(1) == Some("default");
            for part in statement.children().filter(|part| !part.is(Kind::Decorator)) {
                if let Some(name) = own_name(part) {
                    add(name, (!is_default).then(|| name.text()));
                } else if part.is(Kind::Other) {
                    for (local, name) in part
                        .children()
                        .filter(|pair| pair.is(Kind::Pair))
                        .filter_map(|pair| pair.first().zip(pair.last()))
                    {
                        add(local, Some(name.text()));
                    }
                }
            }
        }
        let assignments =
            std::iter::successors(statement.first().and_then(Node::binding), |(_, value)| value.binding());
        for (target, value) in assignments.filter(|_| statement.is(Kind::Statement)) {
            match target.text().trim_start_matches("module.").strip_prefix("exports") {
                Some("") if value.is(Kind::Map) => {
                    for member in value.children() {
                        let (name, value) = member.entry().unzip();
                        own_name(value.unwrap_or(member))
                            .into_iter()
                            .for_each(|local| add(local, name.or(Some(local.text()))));
                    }
                }
                Some("") => own_name(value).into_iter().for_each(|local| add(local, None)),
                Some(member) if member.rfind('.') == Some(0) => {
                    own_name(value).into_iter().for_each(|local| add(local, Some(&member[1..])));
                }
                _ => {}
            }
        }
    }
    exports
}

fn declared(node: Node<'_>) -> Option<Node<'_>> {
    match node.kind() {
        Kind::Name => Some(node),
        Kind::Function | Kind::Class => super::heads::name_of(node),
        Kind::Declare => node.targets().next(),
        _ => None,
    }
}
