import {
  keepPreviousData,
  QueryClient,
  type UseQueryOptions,
  useInfiniteQuery,
  useMutation,
  useQuery,
} from "@tanstack/react-query";
import { call, type Input, type Item, type Operation, type Output } from "./client";
import { ApiError } from "./error";
import { toJson } from "./json";

/** Whether trying again may help: the network failed, or the server is busy or restarting. */
export function isPassing(error: unknown): boolean {
  return !(error instanceof ApiError) || error.status === 429 || error.status === 503;
}

export const queryClient = new QueryClient({
  defaultOptions: {
    queries: { staleTime: 2000, retry: (failures, error) => failures < 2 && isPassing(error), queryKeyHashFn: toJson },
  },
});

/** Options for a read that runs something or never changes: it is made once, and again only when asked. */
export const once = { staleTime: Infinity, retry: false, meta: { once: true } } as const;

export function queryOf<Name extends Operation>(name: Name, input: Input<Name>) {
  return { queryKey: [name, input], queryFn: ({ signal }: { signal: AbortSignal }) => call(name, input, signal) };
}

type Options<Data> = Omit<UseQueryOptions<Data>, "queryKey" | "queryFn">;

/** Reads an operation that changes nothing. */
export function useApi<Name extends Operation>(name: Name, input: Input<Name>, options?: Options<Output<Name>>) {
  return useQuery<Output<Name>>({ ...queryOf(name, input), ...options });
}

export type ListOperation = {
  [Name in Operation]: Output<Name> extends { has_more: boolean; items: unknown[] } ? Name : never;
}[Operation];

/** Reads a list a page at a time. Its data is all the items so far; <More> asks for the next. */
export function useList<Name extends ListOperation>(
  name: Name,
  input: Input<Name>,
  options?: { refetchInterval?: number; enabled?: boolean; staleTime?: number },
) {
  return useInfiniteQuery({
    queryKey: [name, input, "pages"],
    initialPageParam: 0,
    queryFn: async ({ pageParam, signal }) =>
      (await call(name, { ...input, offset: pageParam }, signal)) as unknown as {
        items: Item<Name>[];
        has_more: boolean;
      },
    getNextPageParam: (page, _pages, offset) => (page.has_more ? offset + page.items.length : undefined),
    select: ({ pages }) => pages.flatMap((page) => page.items),
    placeholderData: keepPreviousData,
    ...options,
  });
}

/** Calls an operation when asked. What is on the screen is then read again, since any of it may have changed. */
export function useAction<Name extends Operation>(name: Name, onSuccess?: (output: Output<Name>) => void) {
  return useMutation({
    mutationFn: (input: Input<Name>) => call(name, input),
    onSuccess: (output) => onSuccess?.(output),
    onSettled: () => void queryClient.invalidateQueries({ predicate: (query) => query.meta?.once !== true }),
  });
}
