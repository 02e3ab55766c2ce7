exports.lastWord = (text) => {
  const words = text.split(' ');
  return words[words.length];
};
