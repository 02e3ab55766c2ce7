exports.clean = (form) => {
  const name = form.name;
  const email = form.email;
  return { name, email };
};
