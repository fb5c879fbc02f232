//! Completion, signature help, hover, inlay hints, colours and selection ranges.

use files::FileKind;
use ide::assist::{self, Completion, CompletionKind, Completions};
use ide::project_files;
use syntax::Span;
use tower_lsp_server::ls_types::*;

use super::request::Request;

/// Each selection range nests in JSON, and common parsers stop at 128.
const MAX_SELECTION_DEPTH: usize = 100;

pub fn offer(capabilities: &mut ServerCapabilities) {
    let characters = |all: &str| Some(all.chars().map(String::from).collect());
    capabilities.completion_provider =
        Some(CompletionOptions { trigger_characters: characters("\"'/.(=[+"), ..Default::default() });
    capabilities.signature_help_provider =
        Some(SignatureHelpOptions { trigger_characters: characters("(,="), ..Default::default() });
    capabilities.hover_provider = Some(true.into());
    capabilities.inlay_hint_provider = Some(OneOf::Left(true));
    capabilities.color_provider = Some(true.into());
    capabilities.selection_range_provider = Some(true.into());
}

pub fn completion(request: &Request, params: &CompletionParams) -> Option<CompletionResponse> {
    let (session, file) = (&request.session, request.target.file);
    let offset = offset(request, params.text_document_position.position);
    let Completions { items, is_incomplete } = match session.files().kind(file) {
        FileKind::Python => assist::completions(session, file, offset),
        FileKind::FreeBody => ide::assets::completions(session, file, offset),
        FileKind::Stage | FileKind::StageScript => {
            Completions { items: ide::stage::completion(session, file, offset), is_incomplete: false }
        }
        _ => Completions { items: project_files::completion(session, file, offset), is_incomplete: false },
    };
    let abilities = text_abilities(request).and_then(|it| it.completion.as_ref()?.completion_item.as_ref());
    let has_snippets = abilities.is_some_and(|it| it.snippet_support == Some(true));
    // Nearly all replace the same span.
    let mut known: Option<(Span, Range)> = None;
    let item = |(rank, completion): (usize, Completion)| {
        let Completion { label, kind, detail, help, span, text, snippet, also } = completion;
        let range = known.filter(|(it, _)| *it == span).map_or_else(|| request.positions().range(span), |it| it.1);
        known = Some((span, range));
        let snippet = snippet.filter(|_| has_snippets);
        CompletionItem {
            label,
            kind: Some(item_kind(kind)),
            detail,
            documentation: help.map(|help| Documentation::MarkupContent(markdown(help))),
            sort_text: Some(format!("{rank:04}")),
            insert_text_format: snippet.is_some().then_some(InsertTextFormat::SNIPPET),
            text_edit: Some(TextEdit::new(range, snippet.unwrap_or(text)).into()),
            additional_text_edits: (!also.is_empty()).then(|| request.text_edits(also)),
            ..Default::default()
        }
    };
    let items = items.into_iter().enumerate().map(item).collect();
    Some(CompletionResponse::List(CompletionList { is_incomplete, items }))
}

pub fn signature_help(request: &Request, position: Position) -> Option<SignatureHelp> {
    python(request)?;
    let signature = assist::signature(&request.session, request.target.file, offset(request, position))?;
    let abilities = text_abilities(request).and_then(|it| it.signature_help.as_ref()?.signature_information.as_ref());
    let has_offsets = abilities.and_then(|it| it.parameter_information.as_ref()?.label_offset_support) == Some(true);
    let label = &signature.label;
    let parameter = |(index, range): (usize, &std::ops::Range<usize>)| ParameterInformation {
        // Clients disagree on the unit of these offsets, except in ASCII.
        label: match has_offsets && label.as_bytes()[..range.end].is_ascii() {
            true => ParameterLabel::LabelOffsets([range.start as u32, range.end as u32]),
            false => ParameterLabel::Simple(label[range.clone()].into()),
        },
        documentation: signature.help.clone().filter(|_| signature.active == Some(index)).map(Documentation::String),
    };
    let information = SignatureInformation {
        parameters: Some(signature.parameters.iter().enumerate().map(parameter).collect()),
        label: label.clone(),
        documentation: None,
        active_parameter: None,
    };
    // With no number at all, clients mark the first parameter.
    let active = signature.active.unwrap_or(signature.parameters.len()) as u32;
    Some(SignatureHelp { signatures: vec![information], active_signature: Some(0), active_parameter: Some(active) })
}

pub fn hover(request: &Request, position: Position) -> Option<Hover> {
    let hover = match request.session.files().kind(request.target.file) {
        FileKind::Python => assist::hover,
        FileKind::Stage | FileKind::StageScript => ide::stage::hover,
        _ => project_files::hover,
    };
    let (session, file, offset) = (&request.session, request.target.file, offset(request, position));
    let hover = hover(session, file, offset).or_else(|| ide::assets::hover(session, file, offset))?;
    let range = Some(request.positions().range(hover.span));
    Some(Hover { contents: HoverContents::Markup(markdown(hover.markdown)), range })
}

pub fn inlay_hints(request: &Request, range: Range) -> Option<Vec<InlayHint>> {
    python(request)?;
    let positions = request.positions();
    let convert = |hint: assist::Hint| InlayHint {
        position: positions.range(Span::new(hint.offset, hint.offset)).start,
        label: hint.label.into(),
        kind: None,
        text_edits: None,
        tooltip: None,
        padding_left: Some(true),
        padding_right: None,
        data: None,
    };
    let (session, file, span) = (&request.session, request.target.file, positions.span(range));
    Some(
        assist::hints(session, file, span)
            .into_iter()
            .chain(ide::inspector::live_hints(session, file, span))
            .map(convert)
            .collect(),
    )
}

pub fn colours(request: &Request) -> Option<Vec<ColorInformation>> {
    python(request)?;
    let convert = |swatch: assist::Swatch| {
        let [red, green, blue, alpha] = swatch.channels.map(|channel| channel as f32);
        ColorInformation { range: request.positions().range(swatch.span), color: Color { red, green, blue, alpha } }
    };
    Some(assist::swatches(&request.session, request.target.file).into_iter().map(convert).collect())
}

pub fn colour_spellings(request: &Request, params: &ColorPresentationParams) -> Option<Vec<ColorPresentation>> {
    python(request)?;
    let Color { red, green, blue, alpha } = params.color;
    let (span, channels) = (request.positions().span(params.range), [red, green, blue, alpha].map(f64::from));
    let text = assist::recolour(&request.session, request.target.file, span, channels)?;
    let label = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let text_edit = Some(TextEdit::new(params.range, text));
    Some(vec![ColorPresentation { label, text_edit, additional_text_edits: None }])
}

pub fn selection_ranges(request: &Request, positions: &[Position]) -> Option<Vec<SelectionRange>> {
    python(request)?;
    let around = |position: &Position| {
        let spans = syntax::cursor::enclosing_spans(&request.document, offset(request, *position));
        let nested = spans.iter().take(MAX_SELECTION_DEPTH).rev().fold(None, |parent, span| {
            Some(Box::new(SelectionRange { range: request.positions().range(*span), parent }))
        });
        nested.map_or(SelectionRange { range: Range::new(*position, *position), parent: None }, |nested| *nested)
    };
    Some(positions.iter().map(around).collect())
}

fn python(request: &Request) -> Option<()> {
    (request.session.files().kind(request.target.file) == FileKind::Python).then_some(())
}

fn offset(request: &Request, position: Position) -> u32 {
    request.positions().span(Range::new(position, position)).start
}

fn text_abilities<'a>(request: &Request<'a>) -> Option<&'a TextDocumentClientCapabilities> {
    request.server.client_capabilities.get()?.text_document.as_ref()
}

fn markdown(value: String) -> MarkupContent {
    MarkupContent { kind: MarkupKind::Markdown, value }
}

fn item_kind(kind: CompletionKind) -> CompletionItemKind {
    match kind {
        CompletionKind::Key => CompletionItemKind::PROPERTY,
        CompletionKind::Choice => CompletionItemKind::ENUM_MEMBER,
        CompletionKind::Node => CompletionItemKind::REFERENCE,
        CompletionKind::Signal => CompletionItemKind::EVENT,
        CompletionKind::Action | CompletionKind::Group => CompletionItemKind::VALUE,
        CompletionKind::Hook => CompletionItemKind::METHOD,
        CompletionKind::Class => CompletionItemKind::CLASS,
        CompletionKind::Folder => CompletionItemKind::FOLDER,
        CompletionKind::File => CompletionItemKind::FILE,
    }
}
