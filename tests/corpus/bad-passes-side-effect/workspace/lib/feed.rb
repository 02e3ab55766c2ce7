def feed(posts)
  posts
end
