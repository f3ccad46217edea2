/** Asking an AI SDK language model for JSON. */

import type * as Sdk from "ai";
import { InvalidInputError, LoomError, messageOf } from "./errors.ts";
import type { Json } from "./events.ts";
import { show } from "./limits.ts";

/** A language model of the AI SDK, described by its shape so that these types hold without that package. */
export type LanguageModel =
  string | { readonly provider: string; readonly modelId: string; doGenerate(options: never): PromiseLike<unknown> };

export interface ModelOptions {
  /** Your part of the system prompt: the agent's job and its rules of thumb. */
  readonly instructions?: string;
  /** With `false` the JSON Schema goes only in the prompt, and the provider is not asked to enforce it. */
  readonly structuredOutput?: boolean;
  /** Passed to the AI SDK's `generateText`. */
  readonly settings?: {
    readonly temperature?: number;
    readonly topP?: number;
    readonly seed?: number;
    readonly maxOutputTokens?: number;
    /** Retries of a 429 or a 5xx, which respect `Retry-After`. Default 2. */
    readonly maxRetries?: number;
    readonly headers?: Readonly<Record<string, string>>;
    readonly providerOptions?: Readonly<Record<string, Readonly<Record<string, Json>>>>;
  };
}

export interface ReportedUsage {
  readonly inputTokens?: number;
  readonly outputTokens?: number;
}

/** What code that may call a model works with. It runs inside a step, so it may do I/O. */
export interface Call {
  readonly signal: AbortSignal;
  /** Counts one call to a model, and its tokens. */
  reportUsage(usage: ReportedUsage): void;
}

export interface JsonRequest {
  /** What is asked for. A provider that refuses the schema of one subject is not sent it again. */
  readonly subject: string;
  readonly system: string;
  readonly prompt: string;
  readonly schema: object;
}

/** The provider gave no answer. Nothing was executed, and the run can be resumed. */
export class ModelCallError extends LoomError {
  static {
    LoomError.identify(ModelCallError, "ModelCallError");
  }

  /** The HTTP status of the last reply, if there was one. */
  readonly status: number | undefined;

  constructor(model: string, cause: string, status?: number) {
    const reply = status === undefined ? "" : ` with status ${status}`;
    super("MODEL_CALL_FAILED", `Model "${model}" failed${reply}: ${cause} Once it answers again, retry the execution.`);
    this.status = status;
  }
}

let loaded: typeof Sdk | undefined;

async function loadSdk(): Promise<typeof Sdk> {
  // Bundlers let a package be missing only when its import is in a try block.
  try {
    loaded = await import("ai");
    return loaded;
  } catch (cause) {
    throw new LoomError("MISSING_DEPENDENCY", 'Calling a model needs the AI SDK. Run "npm install ai@6".', { cause });
  }
}

export class JsonModel {
  readonly id: string;
  readonly #model: Sdk.LanguageModel;
  readonly #options: ModelOptions;
  readonly #unenforced = new Set<string>();

  constructor(model: LanguageModel, options: ModelOptions) {
    if (typeof model !== "string" && typeof model?.doGenerate !== "function") {
      throw new InvalidInputError(`Expected a language model of the AI SDK, but got ${show(model)}.`);
    }
    this.id = typeof model === "string" ? model : model.modelId;
    this.#model = model as Sdk.LanguageModel;
    this.#options = options;
  }

  /** The answer as a value, or as its text when it holds no JSON. Nothing here validates it. */
  async ask(request: JsonRequest, call: Call): Promise<unknown> {
    const sdk = loaded ?? (await loadSdk());
    const enforce = this.#options.structuredOutput !== false && !this.#unenforced.has(request.subject);
    try {
      return await this.#generate(sdk, request, call, enforce).catch(async (error: unknown) => {
        const status = statusOf(sdk, error);
        if (!enforce || (status !== 400 && status !== 422)) throw error;
        const answer = await this.#generate(sdk, request, call, false);
        this.#unenforced.add(request.subject);
        return answer;
      });
    } catch (error) {
      call.signal.throwIfAborted();
      // The SDK's error is left behind, because it holds the whole request and would go into the log.
      throw new ModelCallError(this.id, messageOf(error).replace(/\.?$/, "."), statusOf(sdk, error));
    }
  }

  async #generate(sdk: typeof Sdk, request: JsonRequest, call: Call, enforce: boolean): Promise<unknown> {
    const { instructions, settings } = this.#options;
    const format = { type: "json", name: "answer", schema: request.schema } as const;
    const { text, usage, warnings } = await sdk.generateText({
      ...(settings as Sdk.CallSettings),
      model: this.#model,
      system: instructions ? `${instructions}\n\n${request.system}` : request.system,
      prompt: request.prompt,
      // Read as text, so that a malformed answer can be shown to the model again and its tokens are counted.
      output: enforce ? { ...sdk.Output.text(), responseFormat: Promise.resolve(format) } : undefined,
      abortSignal: call.signal,
    });
    call.reportUsage(usage);
    if (warnings?.some((warning) => warning.type === "unsupported" && warning.feature === "responseFormat")) {
      this.#unenforced.add(request.subject);
    }
    return parseAnswer(text);
  }
}

function statusOf(sdk: typeof Sdk, error: unknown): number | undefined {
  const last = sdk.RetryError.isInstance(error) ? error.lastError : error;
  return sdk.APICallError.isInstance(last) ? last.statusCode : undefined;
}

/** Where nothing enforces a schema, models wrap their object in prose or a code fence. */
function parseAnswer(text: string): unknown {
  for (const candidate of [text, text.slice(text.indexOf("{"), text.lastIndexOf("}") + 1)]) {
    try {
      return JSON.parse(candidate);
    } catch {}
  }
  return text;
}
