exports.toMetres = (cm) => cm / 100;
