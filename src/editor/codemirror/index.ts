// CodeMirror behind the few calls that the console makes. `../binding.rs` is the other side.
//
// Positions are UTF-16 offsets into the text, in which every line break is `\n`.

import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { javascriptLanguage } from "@codemirror/lang-javascript";
import { pythonLanguage } from "@codemirror/lang-python";
import { bracketMatching, indentOnInput, indentUnit } from "@codemirror/language";
import { type Diagnostic, setDiagnostics } from "@codemirror/lint";
import { search, searchKeymap } from "@codemirror/search";
import { Compartment, EditorState, type Extension, Prec } from "@codemirror/state";
import {
  EditorView,
  highlightActiveLine,
  highlightActiveLineGutter,
  highlightSpecialChars,
  keymap,
  lineNumbers,
} from "@codemirror/view";
import { theme } from "./theme.ts";

const LANGUAGES = {
  python: [pythonLanguage, indentUnit.of("    ")],
  javascript: [javascriptLanguage, indentUnit.of("  ")],
};

interface Span {
  from: number;
  to: number;
}

interface Underline extends Span {
  severity: Diagnostic["severity"];
  message: string;
  /** The label of its fix. */
  fix: string | null;
}

interface Settings {
  language: keyof typeof LANGUAGES;
  /** For the element that is typed in: no `aria-labelledby` reaches into a shadow root. */
  attributes: Record<string, string>;
  /** Translations of CodeMirror's own texts. */
  phrases: Record<string, string>;
}

/** Until another key is pressed. */
const letTabLeave = (view: EditorView): void => view.setTabFocusMode(Number.POSITIVE_INFINITY);

/**
 * Tab indents, so Escape is the way out. CodeMirror's own is lost when Escape has other work.
 * Tab also leaves an editor that it has only just entered, or crossing a form would edit the script.
 */
const escapeThenTab = [
  Prec.highest(
    EditorView.domEventHandlers({
      keydown(event, view) {
        if (event.key === "Escape") letTabLeave(view);
      },
      // A window that loses the focus gives it back to someone who was typing.
      blur: (_, view) => (document.hasFocus() ? letTabLeave(view) : undefined),
      pointerdown: (_, view) => view.setTabFocusMode(false),
    }),
  ),
  keymap.of([indentWithTab]),
];

/**
 * When Chromium itself types over several lines, it joins them with a `style` attribute, which a
 * strict `style-src` refuses. So a selection is replaced here, as CodeMirror would have afterwards.
 */
const typeOverSelection = EditorView.domEventHandlers({
  beforeinput({ inputType, data }, view) {
    const { state } = view;
    const { from, to } = state.selection.main;
    if (inputType !== "insertText" || !data || from === to || view.compositionStarted) return false;
    const insert = () =>
      state.update(state.replaceSelection(data), { userEvent: "input.type", scrollIntoView: true });
    const handlers = state.facet(EditorView.inputHandler);
    if (!handlers.some((handle) => handle(view, from, to, data, insert))) view.dispatch(insert());
    return true;
  },
});

export class Editor {
  readonly #view: EditorView;
  readonly #settings = new Compartment();
  readonly #extensions: Extension;
  readonly #onFix: (underline: number) => void;
  #bookmarks: Span[] = [];

  /** `onEdit` hears of every change but those of `setText`. */
  constructor(
    host: HTMLElement,
    onEdit: (text: string) => void,
    onFix: (underline: number) => void,
  ) {
    this.#onFix = onFix;
    this.#extensions = [
      lineNumbers(),
      highlightActiveLine(),
      highlightActiveLineGutter(),
      highlightSpecialChars(),
      history(),
      indentOnInput(),
      bracketMatching(),
      closeBrackets(),
      search({ top: true }),
      keymap.of([...closeBracketsKeymap, ...defaultKeymap, ...searchKeymap, ...historyKeymap]),
      escapeThenTab,
      typeOverSelection,
      theme,
      EditorView.updateListener.of(({ docChanged, changes, state }) => {
        if (!docChanged) return;
        this.#bookmarks = this.#bookmarks.map(({ from, to }) => ({
          from: changes.mapPos(from, 1),
          to: changes.mapPos(to, 1),
        }));
        onEdit(state.doc.toString());
      }),
    ];
    // In a shadow root CodeMirror adopts its styles, which a strict `style-src` allows.
    const root = host.shadowRoot ?? host.attachShadow({ mode: "open" });
    this.#view = new EditorView({ parent: root, root, state: this.#freshState("", []) });
    letTabLeave(this.#view);
  }

  #freshState(doc: string, settings: Extension): EditorState {
    return EditorState.create({ doc, extensions: [this.#settings.of(settings), this.#extensions] });
  }

  /** Takes `Settings` as JSON. */
  configure(json: string): void {
    const { language, attributes, phrases }: Settings = JSON.parse(json);
    const effects = this.#settings.reconfigure([
      LANGUAGES[language],
      EditorView.contentAttributes.of({ tabindex: "0", ...attributes }),
      EditorState.phrases.of(phrases),
    ]);
    this.#view.dispatch({ effects });
  }

  /** Starts over, undo included, if this is another text. Returns whether it is. */
  setText(text: string): boolean {
    const { state } = this.#view;
    // Rust has replaced any half of a surrogate pair in the text that it was given.
    const current = state.doc.toString().replace(/\p{Surrogate}/gu, "\ufffd");
    if (state.toText(text).toString() === current) return false;
    this.#bookmarks = [];
    this.#view.setState(this.#freshState(text, this.#settings.get(state) ?? []));
    return true;
  }

  /** Takes `Underline[]` as JSON. */
  underline(json: string): void {
    const underlines: Underline[] = JSON.parse(json);
    const diagnostics = underlines.map(({ fix, ...underline }, index) => ({
      ...underline,
      actions: fix === null ? [] : [{ name: fix, apply: () => this.#onFix(index) }],
    }));
    this.#view.dispatch(setDiagnostics(this.#view.state, diagnostics));
  }

  /** Takes `Span[]` as JSON. Bookmarks move with the text around them. */
  setBookmarks(json: string): void {
    this.#bookmarks = JSON.parse(json);
  }

  goToBookmark(index: number): void {
    const span = this.#bookmarks[index];
    if (span) this.select(span.from, span.to);
  }

  goToLine(number: number): void {
    const { doc } = this.#view.state;
    const { from, text } = doc.line(Math.max(1, Math.min(number, doc.lines)));
    const start = from + text.length - text.trimStart().length;
    this.select(start, start);
  }

  select(from: number, to: number): void {
    const clamp = (at: number) => Math.min(at, this.#view.state.doc.length);
    this.#view.dispatch({
      selection: { anchor: clamp(from), head: clamp(to) },
      effects: EditorView.scrollIntoView(clamp(from), { yMargin: 80 }),
    });
    this.focus();
  }

  replace(from: number, to: number, insert: string): void {
    this.#view.dispatch({ changes: { from, to, insert }, userEvent: "input.complete" });
  }

  focus(): void {
    this.#view.focus();
    this.#view.setTabFocusMode(false);
  }

  destroy(): void {
    this.#view.destroy();
  }
}
