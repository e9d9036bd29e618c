import { EventSourceParserStream } from "eventsource-parser/stream";
import { type Input, type Operation, request } from "./client";
import { ApiError } from "./error";
import { parseJson } from "./json";
import type { Failure } from "./operations.gen";

export interface ServerEvent<Data> {
  id?: string;
  type: string;
  data: Data;
}

/** Yields the events of an operation that streams. The event `error` is thrown, as an ApiError. */
export async function* events<Data, Name extends Operation = Operation>(
  name: Name,
  input: Input<Name>,
  signal: AbortSignal,
): AsyncGenerator<ServerEvent<Data>> {
  const { body } = await request(name, input, signal);
  const reader = body?.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream()).getReader();
  for (let next = await reader?.read(); next?.value; next = await reader?.read()) {
    const { id, event: type = "message", data: text } = next.value;
    const data = parseJson(text);
    if (type === "error") throw new ApiError((data as { error: Failure }).error, 503);
    yield { id, type, data: data as Data };
  }
}
