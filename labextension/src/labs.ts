/** Names the parts of a lab's sliders for screen readers, which ipywidgets gives the kernel no way to do. */

const UNNAMED = ".chambers-lab .widget-slider :is(.noUi-handle, .widget-readout):not([aria-label])";

/** Goes on until the observer is disconnected. */
export function nameSliders(notebook: HTMLElement): MutationObserver {
  const name = () => {
    for (const part of notebook.querySelectorAll(UNNAMED)) {
      const label = part.closest(".widget-slider")?.querySelector(".widget-label")?.textContent?.trim();
      if (!label) continue;
      part.setAttribute("aria-label", label);
      if (part.matches(".widget-readout")) part.setAttribute("role", "textbox");
    }
  };
  const observer = new MutationObserver((changes) => {
    if (changes.some(({ target }) => target instanceof Element && !target.closest(".cm-editor"))) name();
  });
  observer.observe(notebook, { childList: true, subtree: true });
  name();
  return observer;
}
