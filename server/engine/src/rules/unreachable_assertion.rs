use utf_model::Severity;

use super::{About, Group, Rule};
use crate::body::{Flaw, Reason, Scope};
use crate::form::{Chain, Kind, Node, Role};
use crate::{Finding, Language};

pub(crate) const ABOUT: About = About {
    name: "unreachable-assertion",
    group: Group::Hollow,
    severity: Severity::Error,
    blocks: true,
    summary: "An assertion is never reached.",
    reason: "It follows a return, stands under a condition that never holds or in a loop over nothing, or is in a \
        function that nothing calls. It blocks only if the test has no other assertion that can fail.",
    file: "test_cart.py",
    bad: "\
def test_total():
    def check():
        assert total([2, 3]) == 5
",
    good: "\
def test_total():
    assert total([2, 3]) == 5
",
};

/// The parts of one body that never run, each with the reason.
pub(crate) struct DeadCode<'f>(Vec<(Node<'f>, String)>);

impl<'f> DeadCode<'f> {
    pub fn find(scope: &Scope<'f>, control: &[Node<'f>]) -> Self {
        let mut dead = Vec::new();
        for &node in control {
            match node.kind() {
                Kind::Return | Kind::Jump | Kind::Throw => {
                    let keyword = node.text().split(|letter: char| !letter.is_alphabetic()).next().unwrap_or_default();
                    // What a `goto` skips may be reached through any label.
                    let exits = std::iter::successors(Some(node), |exit| sure_to_reach(scope, *exit))
                        .filter(|_| keyword != "goto");
                    dead.extend(
                        exits
                            .flat_map(|exit| statements_after(scope, exit))
                            .map(|statement| (statement, format!("it comes after a `{keyword}`"))),
                    );
                }
                Kind::If | Kind::Directive => dead.extend(
                    untaken_branches(scope, node).map(|branch| (branch, "the condition never leads here".to_owned())),
                ),
                Kind::Loop => dead.extend(idle_body(scope, node).map(|body| (body, "its loop never runs".to_owned()))),
                Kind::Function => dead.extend(why_never_called(scope, node).map(|reason| (node, reason))),
                _ => {}
            }
        }
        Self(dead)
    }

    pub fn check(&self, node: Node<'f>) -> Option<Flaw> {
        let (_, reason) = self.0.iter().find(|(part, _)| part.holds(node))?;
        Some(Finding::new(Rule::UnreachableAssertion, node.span(), format!("this check never runs: {reason}")).into())
    }
}

/// Python calls an `async def` helper without running it, unless the call is awaited.
pub(crate) fn unawaited_helper(call: utf_model::Span, helper: &str) -> Finding {
    Finding::new(
        Rule::UnreachableAssertion,
        call,
        format!("this check never runs: `{helper}` is async, and the call is not awaited"),
    )
}

/// The `if (true)` that leads straight to this exit.
fn sure_to_reach<'f>(scope: &Scope<'f>, exit: Node<'f>) -> Option<Node<'f>> {
    let branch = exit.parent().filter(|block| block.is(Kind::Block)).unwrap_or(exit);
    let choice = branch.parent().filter(|choice| choice.is(Kind::If) && branch.role() == Role::Then)?;
    outcome(scope, choice)?.then_some(choice)
}

/// What the condition of an `if` always comes to.
fn outcome<'f>(scope: &Scope<'f>, choice: Node<'f>) -> Option<bool> {
    let condition = choice.child(Role::Condition)?;
    // `x != x` is how a NaN is told, and a name like a class's may be a function's.
    let truth = scope.evaluator(condition).truth(condition)?;
    (!matches!(truth.reason, Reason::Itself { .. } | Reason::Constructed { .. } | Reason::OwnClass | Reason::Caught))
        .then_some(truth.holds)
}

fn statements_after<'f>(scope: &Scope<'f>, exit: Node<'f>) -> impl Iterator<Item = Node<'f>> {
    let block = exit.parent().filter(|block| matches!(block.kind(), Kind::Block | Kind::Case));
    let later = block.into_iter().flat_map(Node::children).skip_while(move |statement| statement.id <= exit.id);
    let hoists = scope.language().is_script();
    later
        .take_while(|statement| !matches!(statement.kind(), Kind::Label | Kind::Case))
        .filter(move |statement| !(hoists && statement.is(Kind::Function)))
}

fn untaken_branches<'f>(scope: &Scope<'f>, choice: Node<'f>) -> impl Iterator<Item = Node<'f>> {
    let holds = outcome(scope, choice);
    choice.children().filter(move |branch| match branch.role() {
        Role::Else => holds == Some(true),
        Role::Then => holds == Some(false),
        role => holds == Some(false) && role != Role::Condition && choice.is(Kind::Directive),
    })
}

fn idle_body<'f>(scope: &Scope<'f>, repeat: Node<'f>) -> Option<Node<'f>> {
    let never_holds = outcome(scope, repeat) == Some(false);
    // Go keeps the items in a clause of their own.
    let header = repeat.first().filter(|clause| clause.is(Kind::Loop) && clause.role() == Role::None).unwrap_or(repeat);
    let has_no_items = header.child(Role::Value).is_some_and(|items| scope.evaluator(items).is_empty(items));
    repeat.child(Role::Body).filter(|_| never_holds || has_no_items)
}

fn why_never_called<'f>(scope: &Scope<'f>, function: Node<'f>) -> Option<String> {
    let holder = function.parent().filter(|_| Some(function) != scope.function && function != scope.root)?;
    let name = match holder.kind() {
        Kind::Statement if scope.language() != Language::Cpp => {
            return Some("nothing calls the function that it is in".to_owned());
        }
        Kind::Arguments => {
            let callee = holder.parent()?.child(Role::Callee).filter(|callee| callee.is(Kind::Member))?;
            let items =
                callee.first().filter(|_| scope.vocabulary.iterators.contains(Chain::of(callee).last_name()))?;
            return scope.evaluator(items).is_empty(items).then(|| "its loop never runs".to_owned());
        }
        Kind::Declare => holder.binding()?.0,
        // C++ has no local functions: what looks like one is a macro with a block.
        Kind::Block if scope.language() != Language::Cpp => function.child(Role::Name)?,
        _ => return None,
    };
    // A method is called from outside, and `locals()` or a template may reach any function.
    let is_method = holder
        .ancestors()
        .take(2)
        .chain(holder.ancestors().nth(2).filter(|_| holder.is(Kind::Declare)))
        .any(|outer| outer.is(Kind::Class));
    let reads = &scope.locals().settled(name)?.reads;
    let is_bare_call = |read: &Node<'f>| {
        read.role() == Role::Callee && read.parent().is_some_and(|call| call.parent_is(Kind::Statement))
    };
    if scope.language() == Language::Python
        && function.is_async()
        && !is_method
        && !reads.is_empty()
        && reads.iter().all(is_bare_call)
    {
        return Some(format!("`{}` is async, and the call is not awaited", name.text()));
    }
    let is_unused = reads.iter().all(|read| function.holds(*read));
    (is_unused && !is_method && !scope.vocabulary.reflectors.iter().any(|name| scope.locals().get(name).is_some()))
        .then(|| format!("nothing calls `{}`", name.text()))
}
