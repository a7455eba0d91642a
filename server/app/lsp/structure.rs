//! Folding, semantic tokens and symbols.

use serde_json::json;
use tower_lsp::lsp_types::{
    self as lsp, ClientCapabilities, DocumentSymbol, DocumentSymbolParams, DocumentSymbolResponse, FoldingRange,
    FoldingRangeKind, FoldingRangeParams, Location, Position, Range, Registration, SemanticToken, SemanticTokenType,
    SemanticTokens, SemanticTokensFullOptions, SemanticTokensLegend, SemanticTokensOptions, SymbolInformation, Url,
    WorkspaceSymbolParams,
};
use utf_ops::live::{Mark, Meaning, Patience, Symbol, SymbolKind, Workspace};

use super::questions::{Question, listing};
use super::session::Session;
use super::{positions, uris};

pub fn folds(params: FoldingRangeParams) -> impl Question<Vec<FoldingRange>> {
    listing(params.text_document.uri, Workspace::blocks, |_, document, blocks| {
        let ranges = blocks.into_iter().map(|block| positions::range(document, block));
        let fold = |Range { start, end }| FoldingRange {
            start_line: start.line,
            end_line: end.line,
            kind: Some(FoldingRangeKind::Comment),
            ..FoldingRange::default()
        };
        ranges.map(fold).filter(|fold| fold.start_line < fold.end_line).collect()
    })
}

/// Nothing for VS Code, which has [`token_registration`].
pub fn token_options(client: &ClientCapabilities) -> Option<SemanticTokensOptions> {
    let full = Some(SemanticTokensFullOptions::Bool(true));
    (!is_vs_code(client)).then(|| SemanticTokensOptions {
        legend: legend(),
        full,
        range: Some(true),
        ..Default::default()
    })
}

/// VS Code takes tokens from only one provider, so ours must lose to any other. It asks for a range only while it has
/// none for the whole document, and ranks a provider for `*` below one that names the language.
pub fn token_registration(client: &ClientCapabilities) -> Option<Registration> {
    is_vs_code(client).then(|| Registration {
        id: "utf-tokens".to_owned(),
        method: "textDocument/semanticTokens".to_owned(),
        register_options: Some(json!({ "documentSelector": [{ "language": "*" }], "legend": legend(), "range": true })),
    })
}

/// Its forks have names of their own, but all announce this parser.
fn is_vs_code(client: &ClientCapabilities) -> bool {
    let markdown = client.general.as_ref().and_then(|general| general.markdown.as_ref());
    markdown.is_some_and(|markdown| markdown.parser == "marked")
}

/// Standard types, which every colour scheme knows.
fn legend() -> SemanticTokensLegend {
    let token_types = vec![SemanticTokenType::KEYWORD, SemanticTokenType::FUNCTION, SemanticTokenType::TYPE];
    SemanticTokensLegend { token_types, token_modifiers: Vec::new() }
}

pub fn tokens<T: From<SemanticTokens>>(uri: Url, within: Option<Range>) -> impl Question<T> {
    listing(uri, Workspace::marks, move |_, document, mut marks| {
        if let Some(within) = within.map(|within| positions::span(document, within)) {
            marks.retain(|mark| mark.span.touches(within));
        }
        let mut last = Position::default();
        let token = |Mark { span, meaning }| {
            let Range { start, end } = positions::range(document, span);
            let before = std::mem::replace(&mut last, start);
            SemanticToken {
                delta_line: start.line - before.line,
                delta_start: start.character - if start.line == before.line { before.character } else { 0 },
                length: end.character.saturating_sub(start.character),
                token_type: match meaning {
                    Meaning::Label(_) => 0,
                    Meaning::TestId => 1,
                    Meaning::RequirementId => 2,
                },
                token_modifiers_bitset: 0,
            }
        };
        SemanticTokens { result_id: None, data: marks.into_iter().map(token).collect() }.into()
    })
}

pub fn symbols(params: DocumentSymbolParams) -> impl Question<DocumentSymbolResponse> {
    let uri = params.text_document.uri;
    listing(uri.clone(), Workspace::symbols, move |session, document, symbols| {
        let abilities = session.client.text_document.as_ref().and_then(|document| document.document_symbol.as_ref());
        let symbols = symbols
            .into_iter()
            .map(|symbol| (positions::range(document, symbol.whole), positions::range(document, symbol.name), symbol));
        if abilities.is_some_and(|abilities| abilities.hierarchical_document_symbol_support == Some(true)) {
            DocumentSymbolResponse::Nested(symbols.map(|(whole, name, symbol)| nested(symbol, whole, name)).collect())
        } else {
            let flattened = symbols.map(|(whole, _, symbol)| flat(symbol, Location::new(uri.clone(), whole)));
            DocumentSymbolResponse::Flat(flattened.collect())
        }
    })
}

pub fn search(params: WorkspaceSymbolParams, patience: Patience) -> impl Question<Vec<SymbolInformation>> {
    move |session: &mut Session| {
        let found = session.workspace.search(&params.query, patience, |symbol, file, lines| {
            let location = Location::new(uris::of(&file)?, positions::range_in(lines, symbol.name));
            Some(flat(symbol, location))
        });
        found.map(|found| Ok(Some(found)))
    }
}

#[expect(deprecated, reason = "the type cannot be built without that field")]
fn flat(Symbol { kind, id, detail, .. }: Symbol, location: Location) -> SymbolInformation {
    SymbolInformation {
        name: id,
        kind: icon(kind),
        container_name: Some(detail),
        location,
        tags: None,
        deprecated: None,
    }
}

#[expect(deprecated, reason = "the type cannot be built without that field")]
fn nested(Symbol { kind, id, detail, .. }: Symbol, range: Range, selection_range: Range) -> DocumentSymbol {
    let (name, kind, detail) = (id, icon(kind), Some(detail));
    DocumentSymbol { name, kind, detail, range, selection_range, tags: None, deprecated: None, children: None }
}

fn icon(kind: SymbolKind) -> lsp::SymbolKind {
    match kind {
        SymbolKind::Test => lsp::SymbolKind::FUNCTION,
        SymbolKind::Requirement => lsp::SymbolKind::KEY,
    }
}
