// Fills and reads the page's fields, among them one for each argument of the chosen kernel.
"use strict";
/* global changed, chosen, chosenKernel, element, field, isComparing, make, pairedPanes, state, targetPanes */
/* exported applySettings, drawKnownFields, paneQuestion, presetLaunch, readSettings */

const TEXT_SETTINGS = /** @type {const} */ (["flags", "group", "width", "height", "device", "arguments"]);

/** @type {Map<string, string>} A value stays when another kernel is chosen, which may read it too. */
const knownValues = new Map();

/** @param {Settings} settings */
function applySettings(settings) {
    for (const name of TEXT_SETTINGS.filter((each) => settings[each]))
        field(`#${name}`).value = String(settings[name]).replace(/\n/g, " ").trim();
    field("#separate").checked = Boolean(settings.separate);
    field(settings.compare ? "#compare" : "#browse").checked = true;
    for (const [name, value] of Object.entries(settings.known))
        knownValues.set(name, value);
    Object.assign(chosen, { name: settings.kernel || "", index: settings.kernelIndex });
}

/** @returns {Settings} */
function readSettings() {
    return {
        flags: "",
        ...Object.fromEntries(TEXT_SETTINGS.map((name) => [name, field(`#${name}`).value])),
        separate: field("#separate").checked,
        compare: isComparing(),
        known: Object.fromEntries(knownValues),
        kernel: chosen.name,
        kernelIndex: chosen.index,
        panes: targetPanes.map((pane) => pane.choice()),
        pair: pairedPanes.map((pane) => pane.choice()),
    };
}

/** @param {Kernel} kernel @returns {Map<string, string>} the type of each value that can be known */
function valuesOf(kernel) {
    return new Map([["range", "x, y, z"], ...kernel.arguments.map(({ name, type }) => /** @type {const} */ ([name, type]))]);
}

/** @param {string} name @param {string} type */
function makeKnownField(name, type) {
    const input = Object.assign(document.createElement("input"), {
        name, value: knownValues.get(name) || "", placeholder: type, disabled: !state.server,
        autocomplete: "off", spellcheck: false,
    });
    if (type === "pointer")
        input.setAttribute("list", "pointers");
    input.addEventListener("input", () => input.value ? knownValues.set(name, input.value) : knownValues.delete(name));
    return make("label", "", make("code", "", name), input);
}

/**
 * The fields stay if the arguments are the same, so that one being edited keeps the focus.
 * @param {Kernel} kernel
 */
function drawKnownFields(kernel) {
    const values = [...valuesOf(kernel)], group = element("#known");
    if (group.dataset.values !== JSON.stringify(values))
        group.replaceChildren(...values.map(([name, type]) => makeKnownField(name, type)));
    group.dataset.values = JSON.stringify(values);
    const unused = [...knownValues.keys()].filter((name) => !valuesOf(kernel).has(name));
    element("#unused").textContent = unused.length ? `Values for other kernels: ${unused.join(", ")}` : "";
}

/** @param {boolean} isTypical whether to fill in what most launches have in common, or to clear all */
function presetLaunch(isTypical) {
    const kernel = chosenKernel();
    if (!isTypical) {
        knownValues.clear();
        ["#group", "#width", "#height"].forEach((name) => field(name).value = "");
    }
    for (const { name, type } of isTypical && kernel ? kernel.arguments : [])
        if (type === "pointer")
            knownValues.set(name, knownValues.get(name) || "aligned");
    field("#separate").checked = isTypical;
    delete element("#known").dataset.values;
    changed();
}

/**
 * save.c asks the same.
 * @param {Kernel} kernel @param {Pane} pane
 */
function paneQuestion(kernel, pane) {
    const { group, width, height, separate } = readSettings();
    const { target, view, isGeneral } = pane.choice();
    const known = Object.fromEntries([...knownValues].filter(([name]) => valuesOf(kernel).has(name)));
    const launch = isGeneral ? {} : { width, height, separate, known };
    return { kernel: kernel.name, number: kernel.number, target, view, group, ...launch };
}
