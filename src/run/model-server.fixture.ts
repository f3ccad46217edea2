import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";

export function modelAt(baseURL, supportsStructuredOutputs = true) {
  return createOpenAICompatible({ name: "loopback", baseURL, supportsStructuredOutputs })("scripted");
}

/**
 * An OpenAI-compatible server on the loopback interface. `answer` gets each request with its prompt
 * decoded, and gives `{ content, usage? }`, `{ status, headers? }` or `{ hang: true }`.
 */
export async function modelServer(answer) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const body = await json(incoming);
    const request = { body, prompt: JSON.parse(body.messages.at(-1).content), closed: false };
    requests.push(request);
    response.on("close", () => {
      request.closed = true;
    });
    const reply = await answer(request, requests.length);
    if (reply.hang) return;
    const { status = 200, headers, content, usage = { prompt_tokens: 100, completion_tokens: 7 } } = reply;
    const message = { role: "assistant", content: typeof content === "string" ? content : JSON.stringify(content) };
    response.writeHead(status, { "content-type": "application/json", ...headers });
    const success = { choices: [{ message, finish_reason: "stop" }], usage };
    response.end(JSON.stringify(status === 200 ? success : { error: { message: reply.error ?? "Refused" } }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}/v1`;
  return { url, requests, close: () => void server.close().closeAllConnections() };
}
