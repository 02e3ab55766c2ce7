const DEFAULT_VOLUME = 50;

exports.volume = (saved) => {
  return saved.volume || DEFAULT_VOLUME;
};
