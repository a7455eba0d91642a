//! Go to definition, and references.

use tower_lsp::lsp_types::{GotoDefinitionParams, GotoDefinitionResponse, Location, ReferenceParams};
use utf_ops::live::Sites;

use super::questions::{Question, at_cursor};
use super::{positions, uris};

pub fn definition(params: GotoDefinitionParams) -> impl Question<GotoDefinitionResponse> {
    at_cursor(params.text_document_position_params, |session, key, cursor| {
        session.workspace.definition(key, cursor).map(|sites| Ok(locations(&sites).map(GotoDefinitionResponse::Array)))
    })
}

pub fn references(params: ReferenceParams) -> impl Question<Vec<Location>> {
    let with_definition = params.context.include_declaration;
    at_cursor(params.text_document_position, move |session, key, cursor| {
        session.workspace.references(key, cursor, with_definition).map(|sites| Ok(locations(&sites)))
    })
}

fn locations(files: &[Sites]) -> Option<Vec<Location>> {
    let mut locations = Vec::new();
    for (sites, uri) in files.iter().filter_map(|sites| Some((sites, uris::of(&sites.location)?))) {
        let ranges = sites.spans.iter().map(|span| positions::range_in(&sites.lines, *span));
        locations.extend(ranges.map(|range| Location::new(uri.clone(), range)));
    }
    (!locations.is_empty()).then_some(locations)
}
