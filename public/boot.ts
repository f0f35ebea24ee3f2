// Starts the console's wasm, which the page has already begun to download.

import start from "console-app";
import { callEarly } from "./early.ts";

callEarly();

start({ module_or_path: new URL("console.wasm", import.meta.url) }).catch((error: unknown) => {
  // The console's own translations are in the module that failed.
  const notice = document.createElement("p");
  notice.role = "alert";
  notice.textContent = navigator.language.startsWith("ja")
    ? `Toolyard を起動できませんでした。ページを再読み込みしてください。(${error})`
    : `Toolyard could not start. Reload the page to try again. (${error})`;
  document.body.append(notice);
  throw error;
});
