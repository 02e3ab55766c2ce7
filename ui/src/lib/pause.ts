/** Does `work` once it has not been asked for in a while. */
export function afterAPause(milliseconds: number, work: () => void) {
  let timer: ReturnType<typeof setTimeout> | undefined;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(work, milliseconds);
  };
}
