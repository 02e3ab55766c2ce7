exports.show = (h, m) => `${h}:${m}`;
