import stringWidth from 'string-width'

// biome-ignore lint/suspicious/noControlCharactersInRegex: Ink measures text with its colours in it
const styles = /\x1b\[[\d;]*m/g
/** Latin, punctuation, arrows, box drawing, and the marks of the view. */
const narrow = /[ -~\u00ae-\u02ff\u2010-\u2027\u2039\u203a\u2190-\u21ff\u2500-\u25fc\u2605\u2610\u2612\u2713\u2717]+/g
/** Kana, ideographs, Hangul and their punctuation. */
const wide = /^[\u3000-\u3029\u3041-\u3096\u30a0-\u30ff\u4e00-\u9fff\uac00-\ud7a3\uff01-\uff60]*$/

/**
 * The cells that text takes, as string-width counts them. Common characters are counted here: its emoji pattern
 * takes longer to compile than Node takes to start. The build gives Ink this function too.
 */
export default function widthOf(styled: string): number {
  const text = styled.replace(styles, '')
  const others = text.replace(narrow, '')
  return wide.test(others) ? text.length + others.length : stringWidth(text)
}
