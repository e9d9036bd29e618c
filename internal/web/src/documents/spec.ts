// People read and write a definition as the spec of its manifest, in YAML and in camelCase. The API has
// it in snake_case. Only fields are renamed: map keys, and values that are JSON themselves, stay.

import { stringify } from "yaml";
import { definitions } from "../api/operations.gen";
import type { Family } from "./families";

export interface Shape {
  type?: string;
  description?: string;
  properties?: Record<string, Shape>;
  items?: Shape;
  additionalProperties?: Shape;
}

export function shapeOf(family: Family): Shape {
  return definitions[family.prefix];
}

export function camel(name: string): string {
  return name.replace(/_([a-z])/g, (_, letter: string) => letter.toUpperCase());
}

export function snake(name: string): string {
  return name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
}

export function fieldOf(shape: Shape | undefined, key: string): Shape | undefined {
  const { properties = {}, additionalProperties } = shape ?? {};
  return Object.hasOwn(properties, snake(key)) ? properties[snake(key)] : additionalProperties;
}

export function renameFields(value: unknown, shape: Shape | undefined, rename: (name: string) => string): unknown {
  if (Array.isArray(value)) return value.map((item) => renameFields(item, shape?.items, rename));
  if (typeof value !== "object" || value === null || shape?.type !== "object") return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, member]) => {
      const field = fieldOf(shape, key);
      return [field && shape.properties ? rename(key) : key, renameFields(member, field, rename)];
    }),
  );
}

export function specText(family: Family, definition: unknown): string {
  const spec = renameFields(definition, shapeOf(family), camel);
  // Kubernetes reads YAML 1.1, where an unquoted `no` is false. So the text means the same in a manifest.
  return stringify(spec, { lineWidth: 0, compat: "yaml-1.1", aliasDuplicateObjects: false });
}
