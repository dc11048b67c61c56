/** Escapes, other control characters and bidi overrides: a terminal would act on them, or reorder the line. */
const active = /[^\P{Cc}\n]|[\p{Bidi_Control}\p{Zl}\p{Zp}\p{Cs}]/gu

/** Text from a model, a file or a user, made safe to draw. Each replaced character stays one character long. */
export function printable(text: string): string {
  return text.replace(active, char => (char === '\t' ? ' ' : '\uFFFD'))
}
