import { createRequire } from "node:module";
import type * as Otel from "@opentelemetry/api";
import { messageOf } from "./errors.ts";

/** Where the OpenTelemetry API keeps the provider that an application has set. */
const REGISTRY = Symbol.for("opentelemetry.js.api.1");

let api: typeof Otel | null | undefined;

function loadApi(): typeof Otel | null {
  try {
    return createRequire(import.meta.url)("@opentelemetry/api");
  } catch {
    process.emitWarning(
      'A tracer provider is set, but Loom cannot load "@opentelemetry/api" and makes no spans. Install it, and keep "loom-runtime" out of your bundle.',
      "LoomWarning",
    );
    return null;
  }
}

export class Span {
  readonly #api: typeof Otel;
  readonly #span: Otel.Span;
  readonly #context: Otel.Context;

  private constructor(otel: typeof Otel, name: string, attributes: Otel.Attributes, parent: Otel.Context) {
    this.#api = otel;
    this.#span = otel.trace.getTracer("loom-runtime").startSpan(name, { attributes }, parent);
    this.#context = otel.trace.setSpan(parent, this.#span);
  }

  /** Undefined without a provider, and then the API is not even loaded. */
  static ofExecution(id: string, flow: string, underCaller: boolean): Span | undefined {
    if (!(globalThis as { [REGISTRY]?: { trace?: unknown } })[REGISTRY]?.trace) return undefined;
    if (api === undefined) api = loadApi();
    if (!api) return undefined;
    const attributes = { "loom.execution.id": id, "loom.flow": flow };
    return new Span(api, `flow ${flow}`, attributes, underCaller ? api.context.active() : api.ROOT_CONTEXT);
  }

  child(name: string, attributes: Otel.Attributes): Span {
    return new Span(this.#api, name, attributes, this.#context);
  }

  /** Makes this the parent of the spans that `work` starts. */
  within<Result>(work: () => Result): Result {
    return this.#api.context.with(this.#context, work);
  }

  end(attributes: Otel.Attributes = {}): void {
    this.#span.setAttributes(attributes).end();
  }

  fail(error: unknown, attributes?: Otel.Attributes): void {
    this.#span.setStatus({ code: this.#api.SpanStatusCode.ERROR, message: messageOf(error) });
    this.end(attributes);
  }
}
