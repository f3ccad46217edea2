import { render } from "preact";
import { App } from "./app.tsx";
import { listenForKeys } from "./keyboard.ts";
import { showHiddenText } from "./visible.ts";
import "./styles/index.css";

showHiddenText();
listenForKeys();
render(<App />, document.body);
