def tag_line(tags)
  tags.join(', ')
end
