// The admin pages come finished from the server. This adds the reader's time zone and the result's own view.

import { when } from "../view/format.js";

const SHORT = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });

for (const time of document.querySelectorAll("time")) {
  time.title = time.textContent ?? "";
  time.textContent = time.classList.contains("short") ? SHORT.format(new Date(time.dateTime)) : when(time.dateTime);
}

const holder = document.getElementById("result");
if (holder?.dataset.result) {
  const { resultView } = await import("../view/result.js");
  holder.replaceChildren(resultView(JSON.parse(holder.dataset.result)));
}
