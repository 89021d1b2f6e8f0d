// The data that the server and the page exchange, and the part of CodeMirror 5 that the page uses.

interface PaneChoice {
    target: string;
    view: string;
    isGeneral: boolean;
}

/** What the page's fields hold. */
interface Settings {
    flags: string;
    known: Record<string, string>;
    panes: PaneChoice[];
    pair: PaneChoice[];
    compare?: boolean;
    kernel?: string;
    kernelIndex?: number;
    group?: string;
    width?: string;
    height?: string;
    separate?: boolean;
    device?: string;
    arguments?: string;
}

interface Kernel {
    name: string;
    number: string;
    arguments: { name: string; type: string }[];
}

interface Build {
    ok: boolean;
    errors: string;
    number: number;
    kernels: Kernel[];
}

interface Code {
    ok: boolean;
    output: string;
    errors: string;
    /** Why the kernel could not be widened. */
    obstacle: string;
    /** Set in place of the others if the server no longer has the build. */
    isGone?: boolean;
}

interface Ending {
    ok: boolean;
    text: string;
}

interface RunResult {
    output: string;
    ending: Ending;
}

/** A live page has `server`, and a saved one has `saved`. */
interface SourceFile {
    source: string;
    isLatin1: boolean;
}

interface State extends SourceFile {
    name: string;
    editorMode: string;
    settings: Settings;
    server?: { path: string; session: number; targets: string[]; devices: string[]; passes: string };
    /** `codes` has a list for each kernel, with an entry for each pane or with none. */
    saved?: { build: Build; latest?: Build; codes: (Code | null)[][]; run?: RunResult };
}

interface Draft {
    session: number;
    /** The file's text, from which the edits started. */
    base: string;
    source: string;
    settings: Settings;
    run: RunResult;
}

/** A line of device code. `line` is its line in the source, or 0. */
interface Row {
    text: string;
    line: number;
    isInstruction?: boolean;
    mark?: "removed" | "added" | "gap";
}

interface Fact {
    label: string;
    value: number | string;
    unit: string;
}

interface Position {
    line: number;
    ch: number;
}

interface Stream {
    match(pattern: RegExp): unknown;
    next(): unknown;
}

interface Editor {
    addLineClass(row: number, where: string, name: string): void;
    addLineWidget(row: number, node: HTMLElement): { clear(): void };
    execCommand(name: string): void;
    getCursor(): Position;
    getScrollInfo(): { left: number; top: number; clientHeight: number };
    getScrollerElement(): HTMLElement;
    getValue(): string;
    hasFocus(): boolean;
    heightAtLine(row: number, mode: string): number;
    lineAtHeight(height: number, mode: string): number;
    lineCount(): number;
    on(event: string, handler: (editor: Editor, event: KeyboardEvent) => void): void;
    operation(work: () => void): void;
    refresh(): void;
    removeLineClass(row: number, where: string, name?: string): void;
    scrollIntoView(place: Position, margin: number): void;
    scrollTo(left: number | null, top: number | null): void;
    setValue(text: string): void;
    somethingSelected(): boolean;
}

declare const CodeMirror: {
    (parent: HTMLElement, options: object): Editor;
    defineMode(name: string, create: () => object): void;
    Pass: object;
};
