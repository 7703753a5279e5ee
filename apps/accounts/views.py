from typing import Any

from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_required
from django.contrib.auth.forms import AuthenticationForm, PasswordChangeForm, SetPasswordForm
from django.contrib.auth.models import User
from django.contrib.auth.views import LoginView
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET

from apps.accounts.hosts import OWNER
from apps.accounts.models import Token
from apps.accounts.throttle import Limit, address_of

WRONG_PASSWORDS = Limit("wrong-passwords", "20/10 minutes")


class SignInForm(AuthenticationForm):
    def clean(self) -> dict[str, Any]:
        assert self.request
        who = (address_of(self.request), self.cleaned_data.get("username"))
        if WRONG_PASSWORDS.is_spent(who):
            raise ValidationError(_("Too many wrong passwords. Try again in ten minutes."))
        try:
            return super().clean()
        except ValidationError:
            WRONG_PASSWORDS.hit(who)
            raise


sign_in = LoginView.as_view(template_name="accounts/sign_in.html", form_class=SignInForm)


@require_GET
def sign_in_by_link(request: HttpRequest, secret: str) -> HttpResponse:
    if "invited" in request.GET and (token := Token.find(secret, Token.Use.SIGN_IN)):
        return render(request, "accounts/invited.html", {"invited": token.user})
    if user := Token.redeem(secret):
        login(request, user)
        if user.username != OWNER and not user.has_usable_password():
            return redirect("password")  # Only the owner gets a new link at each start.
    elif not request.user.is_authenticated:
        messages.error(request, _("This sign-in link was already used, or is too old."))
        return redirect("sign_in")
    return redirect("/")


@login_required
def password(request: HttpRequest) -> HttpResponse:
    assert isinstance(request.user, User)
    kind = PasswordChangeForm if request.user.has_usable_password() else SetPasswordForm
    form = kind(request.user, request.POST if request.method == "POST" else None)
    form.fields["new_password1"].help_text = _("At least eight characters.")
    form.fields["new_password2"].help_text = ""
    if not form.is_valid():
        return render(request, "accounts/password.html", {"form": form})
    update_session_auth_hash(request, form.save())
    messages.success(request, _("Your password was saved."))
    return redirect("/")
