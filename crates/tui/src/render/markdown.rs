//! Markdown as styled rows.

use std::mem;

use anstyle::Style;
use eddy::Highlighter;
use eddy_view::Tone;
use pulldown_cmark::{CodeBlockKind, Event, Tag, TagEnd};

use super::marked;
use super::table::table;
use crate::line::Line;
use crate::theme::{self, ACCENT, CODE, DIM, PLAIN};

/// Lays out `text` in `style`, which its markup varies.
pub fn markdown(
    text: &str,
    style: Style,
    width: usize,
    highlighter: &mut Highlighter,
) -> Vec<Line> {
    let mut writer = Writer { width, highlighter, state: State::default(), styles: vec![style] };
    eddy_view::prose::parse(text).for_each(|event| writer.write(event));
    writer.end_line();
    writer.state.rows
}

struct Writer<'a> {
    width: usize,
    highlighter: &'a mut Highlighter,
    /// The style of each span that is open, after that of the whole.
    styles: Vec<Style>,
    state: State,
}

#[derive(Default)]
struct State {
    rows: Vec<Line>,
    /// The line that is being put together.
    line: Line,
    /// Whether an empty row goes before the next.
    needs_gap: bool,
    /// One for each quote and list item that is open.
    margins: Vec<Margin>,
    /// The next number of each list that is open, unless it has bullets.
    lists: Vec<Option<u64>>,
    /// The language and text of the code block that is open.
    code: Option<(String, String)>,
    /// The address of the link that is open.
    link: Option<String>,
    cells: Vec<Vec<Line>>,
}

/// What stands before the first row of a block, and before the others.
struct Margin {
    first: Option<Line>,
    others: Line,
}

impl Writer<'_> {
    fn write(&mut self, event: Event<'_>) {
        let style = self.style();
        match event {
            Event::Start(tag) => self.start(tag),
            Event::End(tag) => self.end(tag),
            Event::Text(text) => match &mut self.state.code {
                Some((_, code)) => code.push_str(&text),
                None => self.state.line.push(&text, style),
            },
            Event::Code(text) => self.state.line.push(&text, CODE.effects(style.get_effects())),
            Event::SoftBreak | Event::HardBreak => self.end_line(),
            Event::TaskListMarker(is_done) => {
                self.state.line.push(if is_done { "[x] " } else { "[ ] " }, style);
            }
            Event::Rule => {
                self.end_line();
                self.add(Line::new(&"─".repeat(self.room()), DIM));
                self.end_block();
            }
            // The parser has made text of HTML, and reads neither formulas nor footnotes.
            _ => {}
        }
    }

    fn start(&mut self, tag: Tag<'_>) {
        let style = self.style();
        self.styles.push(match tag {
            Tag::Heading { .. } => ACCENT.bold(),
            Tag::Strong | Tag::TableHead => style.bold(),
            Tag::Emphasis => style.italic(),
            Tag::Strikethrough => style.strikethrough(),
            Tag::Link { .. } => style.underline(),
            _ => style,
        });
        let is_inline =
            matches!(tag, Tag::Strong | Tag::Emphasis | Tag::Strikethrough | Tag::Link { .. });
        if !is_inline {
            self.end_line();
        }
        let state = &mut self.state;
        match tag {
            Tag::BlockQuote(_) => {
                state.margins.push(Margin { first: None, others: Line::new("│ ", DIM) });
            }
            Tag::List(first) => state.lists.push(first),
            Tag::Item => {
                let bullet = match state.lists.last_mut() {
                    Some(Some(number)) => format!("{}. ", mem::replace(number, *number + 1)),
                    _ => "• ".to_owned(),
                };
                let first = Line::new(&bullet, DIM);
                let others = Line::default().fit(first.width());
                state.margins.push(Margin { first: Some(first), others });
            }
            Tag::CodeBlock(CodeBlockKind::Fenced(language)) => {
                state.code = Some((language.into_string(), String::new()));
            }
            Tag::CodeBlock(CodeBlockKind::Indented) => state.code = Some(Default::default()),
            Tag::Link { dest_url, .. } => state.link = Some(dest_url.into_string()),
            Tag::TableHead | Tag::TableRow => state.cells.push(Vec::new()),
            _ => {}
        }
    }

    fn end(&mut self, tag: TagEnd) {
        self.styles.pop();
        match tag {
            TagEnd::Paragraph | TagEnd::Heading(_) => self.end_block(),
            TagEnd::Item | TagEnd::BlockQuote(_) => {
                self.end_line();
                self.state.margins.pop();
            }
            TagEnd::List(_) => {
                self.state.lists.pop();
                self.state.needs_gap |= self.state.lists.is_empty();
            }
            TagEnd::CodeBlock => {
                let (language, code) = self.state.code.take().unwrap_or_default();
                self.add_code(&language, &code);
                self.end_block();
            }
            TagEnd::Link => {
                let address = self.state.link.take().unwrap_or_default();
                if !self.state.line.text().ends_with(&address) {
                    self.state.line.push(&format!(" ({address})"), DIM);
                }
            }
            TagEnd::TableCell => {
                let cell = marked(mem::take(&mut self.state.line), self.highlighter);
                self.state.cells.last_mut().expect("a cell lies in a row").push(cell);
            }
            TagEnd::Table => {
                let rows = table(&mem::take(&mut self.state.cells), self.room());
                rows.into_iter().for_each(|row| self.add(row));
                self.end_block();
            }
            _ => {}
        }
    }

    fn add_code(&mut self, language: &str, code: &str) {
        self.state.margins.push(Margin { first: None, others: Line::new("  ", PLAIN) });
        for line in code.lines() {
            let style = if language == "diff" { theme::of(Tone::of_diff_line(line)) } else { CODE };
            let line = marked(Line::new(line, style), self.highlighter);
            self.add(line);
        }
        self.state.margins.pop();
    }

    fn style(&self) -> Style {
        self.styles.last().copied().unwrap_or_default()
    }

    /// The columns beside the margins. However deep lists are nested, half of the width is left.
    fn room(&self) -> usize {
        let margins = self.state.margins.iter().take(self.width);
        self.width - margins.map(|margin| margin.others.width()).sum::<usize>().min(self.width / 2)
    }

    fn end_line(&mut self) {
        if !self.state.line.is_empty() {
            let line = marked(mem::take(&mut self.state.line), self.highlighter);
            self.add(line);
        }
    }

    fn end_block(&mut self) {
        self.end_line();
        self.state.needs_gap = true;
    }

    /// Wraps a line, and adds it beside the margins.
    fn add(&mut self, line: Line) {
        let room = self.room();
        let State { rows, margins, needs_gap, .. } = &mut self.state;
        if mem::take(needs_gap) && !rows.is_empty() {
            rows.push(Line::default());
        }
        for row in line.wrap(room) {
            let mut start = Line::default();
            for Margin { first, others } in margins.iter_mut().take(self.width) {
                start = start.then(first.take().as_ref().unwrap_or(others));
            }
            rows.push(start.cut(self.width - room).then(&row));
        }
    }
}
