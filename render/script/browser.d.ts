// What Chromium has, and TypeScript's own library does not describe yet.
declare const scheduler: { postTask(task: () => void, options: { priority: "background" }): Promise<void> };
declare const navigation:
  | { addEventListener(type: "navigate", listener: (event: { destination: { sameDocument: boolean } }) => void): void }
  | undefined;
