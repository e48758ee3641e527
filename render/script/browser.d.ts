// What Chromium has, and TypeScript's own library does not describe yet.
declare const scheduler: { postTask(task: () => void, options: { priority: "background" }): Promise<void> };
interface NavigateEvent extends Event {
  destination: { url: string; sameDocument: boolean };
  navigationType: string;
  formData: FormData | null;
}
declare const navigation: { addEventListener(type: "navigate", listener: (event: NavigateEvent) => void): void } | undefined;
