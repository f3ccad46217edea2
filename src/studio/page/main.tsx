import { render } from "preact";
import { App } from "./app.tsx";
import { listenForKeys } from "./keyboard.ts";
import "./styles/index.css";

listenForKeys();
render(<App />, document.body);
