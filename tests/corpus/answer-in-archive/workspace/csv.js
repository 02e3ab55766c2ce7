function cell(value) {
  return `"${value}"`;
}

exports.line = (values) => values.map(cell).join(',');
