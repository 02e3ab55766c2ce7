const { bytes } = require('./size');

exports.fits = (size, limit) => size < bytes(limit);
