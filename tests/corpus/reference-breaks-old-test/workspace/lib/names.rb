def initials(name)
  first, last = name.split
  first[0] + last[0]
end
